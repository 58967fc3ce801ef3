# The workflow with one more target, which `python -m benchmarks.asked` runs.
from benchmarks.asked import comparison


include: "../Snakefile"


rule asked:
    params:
        text=lambda w: comparison(engine.jobs_for([paths.PAGE, *runs.models()])),
    shell:
        "echo {params.text:q}"

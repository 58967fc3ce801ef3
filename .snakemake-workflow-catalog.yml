usage:
  mandatory-flags:
    desc: Without a config file of your own, the demo runs. The package evoweight must be installed.
    flags: --configfile study.yaml
  software-stack-deployment:
    conda: true
  report: true

"""Join members' stored scores by a rule."""

from dataclasses import replace

from evoweight.ensembles.fusion import MemberScores, fuse
from evoweight.ensembles.settings import Recipe, members_of
from evoweight.evaluation.scores_file import read_folds, write_folds
from evoweight.stages.job import Job, run


def main(job: Job) -> None:
    recipe = Recipe.parse(job.settings["recipe"])
    members = dict(zip(members_of(recipe), map(read_folds, job.inputs("members")), strict=True))
    by_fold = {}
    for fold, (first, _) in next(iter(members.values())).items():
        fused = fuse(
            recipe, {name: MemberScores(of[fold][1], of[fold][0].scores) for name, of in members.items()}
        )
        by_fold[fold] = replace(first, scores=fused.new), fused.held
    write_folds(job.output("scores"), job.provenance(), by_fold)


if __name__ == "__main__":
    run(main)

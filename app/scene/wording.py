"""A solution in plain words."""

from ...geometry.counting import counted
from ...solver.form import Form
from ...solver.solution import Solution
from .style import Colouring

GROUP_NOUNS = {
    Colouring.COMPONENTS: "component",
    Colouring.BEFORE_MERGING: "cluster before merging",
    Colouring.CLUSTERS: "cluster",
    Colouring.CLASSES: "true class",
}


def sizes(solution: Solution) -> list[str]:
    count, dimension = solution.points.shape
    span = f" (they span {solution.rank}D)" if solution.rank < dimension else ""
    return [
        f"{counted(count, 'point')} in {dimension}D{span}",
        counted(len(solution.edges[0]), "edge"),
        counted(solution.n_components, "component"),
    ]


def form_name(form: Form) -> str:
    kind = "exact" if form.weight is None else "outlier" if form.noise is None else "noise"
    return f"{'affine ' * form.affine}{kind} form" + (
        "" if form.weight is None else f", λ = {form.weight:.6g}"
    )


def failed_assumptions(solution: Solution) -> dict[int, str]:
    masks = (solution.fails_assumption1, solution.fails_assumption2)
    return {
        number: f"Assumption {number} fails for {counted(int(mask.sum()), 'point')}"
        for number, mask in enumerate(masks, start=1)
        if mask.any()
    }


def summary(solution: Solution) -> str:
    return " ".join(
        f"{sentence}." for sentence in (", ".join(sizes(solution)), *failed_assumptions(solution).values())
    )

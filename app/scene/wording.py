"""A solution in plain words."""

from ...solver.solution import Solution


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def sizes(solution: Solution) -> list[str]:
    count, dimension = solution.points.shape
    span = f" (they span {solution.rank}D)" if solution.rank < dimension else ""
    return [
        f"{counted(count, 'point')} in {dimension}D{span}",
        counted(len(solution.edges[0]), "edge"),
        counted(solution.n_components, "component"),
    ]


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

"""Which optimisation problem each point's representation solves."""

import math
from dataclasses import dataclass
from numbers import Real


@dataclass(frozen=True)
class Form:
    """The exact LP or, with a weight λ as `noise` or `outliers`, one that lets a residual e remain.

    `affine` makes the coefficients sum to 1, and combines with either.
    """

    noise: float | None = None
    outliers: float | None = None
    affine: bool = False

    def __post_init__(self) -> None:
        if self.noise is not None and self.outliers is not None:
            raise ValueError("Give λ for noise or for outliers, not for both.")
        for name in ("noise", "outliers"):
            weight = getattr(self, name)
            if weight is None:
                continue
            if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 < float(weight) < math.inf:
                raise ValueError(f"λ for {name} must be a finite number above 0, not {weight!r}.")
            object.__setattr__(self, name, float(weight))
        if self.affine not in (True, False):
            raise ValueError(f"affine must be True or False, not {self.affine!r}.")
        object.__setattr__(self, "affine", bool(self.affine))

    @property
    def weight(self) -> float | None:
        """λ, whichever residual it weighs; None where there is no residual."""
        return self.outliers if self.noise is None else self.noise

    @property
    def is_plain(self) -> bool:
        """Whether this is the exact LP, which alone the paper's geometry describes."""
        return self.weight is None and not self.affine

    @property
    def objective(self) -> str:
        """The problem that is solved for each point xᵢ, in one line."""
        cost, residual = "‖a‖₁", ""
        if self.weight is not None:
            cost, residual = f"‖a‖₁ + {self.weight:.6g}·‖e‖{'₁' if self.noise is None else '₂'}", " + e"
        total = ", Σ aⱼ = 1" if self.affine else ""
        return f"minimise {cost} subject to xᵢ = Σ aⱼxⱼ{residual}{total}, aᵢ = 0"

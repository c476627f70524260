"""The reference range of the acetabular index, by age and sex.

The coefficients are attributed to Novais et al. 2018, doi:10.1097/BPO.0000000000000791.
"""

from statistics import NormalDist, fmean

from orthoserve.result import Sex

MAX_GRADED_YEARS = 8
DEFAULT_LIMIT_DEGREES = 30
"""The limit without an age: that of the AV-DDH readers, for infants."""
Z_SCORE = NormalDist().inv_cdf(0.9)
LMS_POLYNOMIALS: dict[Sex, tuple[tuple[float, ...], ...]] = {
    "female": ((0.279, -0.029), (26.289, -2.415, 0.188, -0.008), (0.150, 0.011, -0.0006)),
    "male": ((0.834, -0.028), (25.297, -2.721, 0.201, -0.006), (0.128, 0.030, -0.001)),
}
"""Box-Cox power, median and coefficient of variation, in ascending powers of the age in years."""


def compute_index_limit(years: float, sex: Sex | None) -> float:
    """Return the 90th percentile in degrees; for an unknown `sex`, the mean of both curves."""
    if sex is None:
        return fmean(compute_index_limit(years, each_sex) for each_sex in LMS_POLYNOMIALS)
    power, median, variation = (
        sum(coefficient * years**degree for degree, coefficient in enumerate(polynomial))
        for polynomial in LMS_POLYNOMIALS[sex]
    )
    return median * (1 + power * variation * Z_SCORE) ** (1 / power)

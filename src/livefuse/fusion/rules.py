"""Every rule, by the name that `--rule` takes."""

from livefuse.fusion import comparisons, fixed, likelihood, median_filter

RULES = {
    "llr": likelihood.LIKELIHOOD_RATIO,
    "sum": fixed.SUM,
    "product": fixed.PRODUCT,
    "median": fixed.MEDIAN,
    "min": fixed.MIN,
    "max": fixed.MAX,
    "median-filter": median_filter.MEDIAN_FILTER,
    "1-median": median_filter.ONE_MEDIAN,
    "sum-lr": median_filter.SUM_AND_LINE,
    "reject": fixed.REJECT,
    "fuzzy-product": fixed.FUZZY_PRODUCT,
    "marasco": comparisons.MARASCO,
    "rodrigues-lr": comparisons.RODRIGUES_RATIO,
    "rodrigues-fuzzy": comparisons.RODRIGUES_FUZZY,
    "poh": comparisons.POH,
    "akhtar": comparisons.AKHTAR,
}
DEFAULT_RULE = "llr"
PLAIN_RULES = ("sum", "product", "median", "min", "max")

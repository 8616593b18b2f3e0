"""What each interval method is and where it was published, for the methods paragraph of a report."""

from typing import NamedTuple


class Method(NamedTuple):
    description: str
    """Completes "Intervals for ... are"."""
    sources: tuple[str, ...] = ()


_WILSON = "Wilson (1927), Journal of the American Statistical Association 22:209"
_EFRON = "Efron and Tibshirani (1993), An Introduction to the Bootstrap"
_HAMPEL = "Hampel (1974), Journal of the American Statistical Association 69:383"
_RUBIN = "Rubin (1981), Annals of Statistics 9:130"
_MID_P = "Berry and Armitage (1995), The Statistician 44:417"
_BROWN = "Brown, Cai and DasGupta (2001), Statistical Science 16:101"
_HANLEY = "Hanley and McNeil (1982), Radiology 143:29"
_ZOU = "Zou and Donner (2008), Statistics in Medicine 27:1693"
_SHROUT = "Shrout and Fleiss (1979), Psychological Bulletin 86:420"
_NEWCOMBE = "Newcombe (2006), Statistics in Medicine 25:559"

DESCRIBED = {
    "Wilson": Method("Wilson score intervals", (_WILSON,)),
    "Wilson (via Jaccard)": Method(
        "Wilson score intervals for the Jaccard index J, carried over by F1 = 2J / (1 + J)", (_WILSON,)
    ),
    "modified Wilson": Method(
        "Wilson score intervals with a Poisson bound when at most three rows fall on one side",
        (_WILSON, _BROWN),
    ),
    "modified Wilson (via Jaccard)": Method(
        "modified Wilson intervals for the Jaccard index J, carried over by F1 = 2J / (1 + J)",
        (_WILSON, _BROWN),
    ),
    "Clopper-Pearson": Method("exact binomial intervals", ("Clopper and Pearson (1934), Biometrika 26:404",)),
    "Dirichlet": Method(
        "Bayesian bootstrap intervals over the cells, with one unseen row added as in the mid-P interval",
        (_RUBIN, _MID_P),
    ),
    "score": Method(
        "score intervals in the manner of Wilson's, rescaled to the observed variance", (_WILSON,)
    ),
    "Newcombe score": Method(
        "Newcombe's score intervals, with Hanley and McNeil's variance rescaled towards the observed one",
        (_NEWCOMBE, _HANLEY),
    ),
    "influence function": Method("normal intervals with the influence function's variance", (_HAMPEL,)),
    "delta method": Method("normal intervals with the delta method's variance", (_HAMPEL,)),
    "log": Method(
        "normal intervals on the log scale",
        ("Simel, Samsa and Matchar (1991), Journal of Clinical Epidemiology 44:763",),
    ),
    "DeLong": Method(
        "normal intervals with DeLong's variance",
        ("DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837",),
    ),
    "Fleiss-Cohen-Everitt": Method(
        "normal intervals with the large-sample variance of kappa",
        ("Fleiss, Cohen and Everitt (1969), Psychological Bulletin 72:323",),
    ),
    "skew-corrected": Method(
        "normal intervals with the influence function's variance, shifted for its skewness",
        (_HAMPEL, "Hall (1992), Journal of the Royal Statistical Society B 54:221"),
    ),
    "log t": Method(
        "Student's t intervals for the log of 1 minus the value, from the influence function", (_HAMPEL,)
    ),
    "F": Method("F intervals", (_SHROUT,)),
    "F, widened": Method(
        "F intervals, widened to take in an interval that does not assume normal ratings",
        (_SHROUT,),
    ),
    "F, widened for raters": Method(
        "F intervals, widened to allow for ratings that are not normal and, by MOVER, "
        "for the choice of raters",
        (_SHROUT, _ZOU),
    ),
    "Gwet, Student's t": Method(
        "Student's t intervals with Gwet's linearised variance",
        ("Gwet (2008), British Journal of Mathematical and Statistical Psychology 61:29",),
    ),
    "Wald": Method("normal intervals with the logistic model's standard error"),
    "robust Wald": Method(
        "normal intervals with the larger of the logistic model's and the sandwich standard error",
        ("White (1982), Econometrica 50:1",),
    ),
    "MOVER": Method(
        "recovered from the intervals of the two parts and their correlation (MOVER)",
        (_ZOU,),
    ),
    "exact McNemar": Method(
        "normal intervals for paired proportions, with the p-value of McNemar's exact test",
        ("McNemar (1947), Psychometrika 12:153",),
    ),
    "open Dirichlet": Method(
        "equal-tailed intervals of the Bayesian bootstrap within each class, each limit allowing for "
        "half an unseen row beyond either end of the scores",
        (_RUBIN,),
    ),
    "cross-validated": Method(
        "approximate: those of a table of the sample's size, with the rates found by choosing the cut-off "
        "again in repeated ten-fold cross-validation",
        ("Stone (1974), Journal of the Royal Statistical Society B 36:111",),
    ),
    "noise-adjusted": Method("normal intervals whose lower end allows for the gaps that noise alone gives"),
    "certain": Method("single points, as one sure and wrong forecast makes the loss infinite"),
    "MOVER, Bonferroni": Method(
        "put together from the groups' own intervals, with Bonferroni's allowance for picking the extremes",
        (_ZOU,),
    ),
    "MOVER (mean)": Method(
        "recovered from the intervals of the parts and their correlation (MOVER)",
        (_ZOU,),
    ),
    "whole range": Method("the whole range, as the data say nothing of the value"),
    "mean of limits": Method("the means of the limits of their parts, some of which are infinite"),
    "percentile bootstrap": Method("percentile bootstrap intervals", (_EFRON,)),
    "fixed, not estimated": Method("single points, as the value is fixed and not estimated"),
    "none": Method("not given, as the value is undefined"),
}


def describe_method(name: str) -> Method:
    """From an `Interval.method`. A remark in brackets, like the resamples left out, is passed over."""
    return DESCRIBED.get(name) or DESCRIBED.get(name.partition(" (")[0]) or Method(f"{name} intervals")

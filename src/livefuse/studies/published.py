"""The figures that the two papers report, in %, to show beside ours."""

# Wild et al. 2016, Table 3: (S)EER and d' for m = 0 to 5, by the label of the same rule in our study.
FUSION_EER = {
    "sum": (0, 2.32, 5.71, 7.52, 10.38, 12.24),
    "product": (0, 3.35, 7.61, 9.48, 12.64, 15.72),
    "median": (0.42, 0.87, 1.20, 3.91, 6.74, 10.03),
    "median-filter, 1 sigma": (0, 1.71, 3.65, 5.22, 8.02, 10.60),
    "median-filter, 0.5 sigma": (0, 1.03, 2.04, 3.50, 6.23, 9.53),
    "1-median": (0.47, 0.81, 1.16, 1.39, 1.71, 1.81),
}
FUSION_D_PRIME = {
    "sum": (2.91, 2.62, 2.27, 2.11, 1.89, 1.67),
    "product": (6.44, 3.40, 2.31, 2.03, 1.69, 1.42),
    "median": (2.38, 2.37, 2.31, 2.14, 1.89, 1.68),
    "median-filter, 1 sigma": (2.66, 2.45, 2.19, 2.06, 1.87, 1.69),
    "median-filter, 0.5 sigma": (2.29, 2.17, 2.01, 1.90, 1.75, 1.69),
    "1-median": (3.18, 3.16, 3.12, 3.11, 3.10, 3.08),
}
# Its Table 2, of distances; section 4.6, the sum rule's SEER with one spoof; section 4.4, before and after sharpening.
ATTACK_DISTANCES = {
    "median": (0.991, 0.989, 0.984, 0.965, 0.935, 0.921),
    "mean": (0.989, 0.964, 0.940, 0.914, 0.889, 0.873),
}
ONE_SPOOF_SEER = {"face": 7.33, "finger": 1.19}
SHARPENED_EER = (18.36, 13.86)

# Ghiani et al. 2017, Tables 1 and 2: ACE by LivDet edition and sensor.
LIVENESS_ACE = {
    (2009, "biometrika"): {"lbp": 19.09, "lpq": 6.51, "bsif": 3.48, "quality": 37.40, "pmbf": 12.60, "wld": 1.16},
    (2009, "crossmatch"): {"lbp": 10.25, "lpq": 5.98, "bsif": 4.60, "quality": 14.80, "pmbf": 15.20, "wld": 5.70},
    (2009, "identix"): {"lbp": 4.04, "lpq": 2.27, "bsif": 1.02, "quality": 4.90, "pmbf": 9.70, "wld": 2.00},
    (2011, "biometrika"): {"lbp": 11.20, "lpq": 14.70, "bsif": 6.80},
    (2011, "italdata"): {"lbp": 18.45, "lpq": 13.60, "bsif": 13.65},
    (2011, "digital"): {"lbp": 10.60, "lpq": 11.45, "bsif": 3.55},
    (2011, "sagem"): {"lbp": 8.51, "lpq": 8.01, "bsif": 4.68},
    (2013, "biometrika"): {"lbp": 1.30, "lpq": 2.15, "bsif": 0.55},
    (2013, "italdata"): {"lbp": 3.35, "lpq": 1.45, "bsif": 0.55},
    (2013, "swipe"): {"lbp": 18.96, "lpq": 9.65, "bsif": 4.61},
    (2013, "crossmatch"): {"bagging": 16.0},  # Wild et al., section 4.3, on its own split
}

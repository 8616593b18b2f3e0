"""The customary words for a kappa. They are conventions, not tests."""

from math import inf, nextafter

from fourfold.errors import check_choice

# Each band is named by the largest value in it.
SCALES: dict[str, tuple[str, dict[float, str]]] = {
    "landis-koch": (
        "Landis and Koch (1977)",
        {
            nextafter(0, -1): "poor",
            0.2: "slight",
            0.4: "fair",
            0.6: "moderate",
            0.8: "substantial",
            inf: "almost perfect",
        },
    ),
    "fleiss": ("Fleiss (1981)", {nextafter(0.4, 0): "poor", 0.75: "fair to good", inf: "excellent"}),
    "altman": ("Altman (1991)", {0.2: "poor", 0.4: "fair", 0.6: "moderate", 0.8: "good", inf: "very good"}),
}


def reading(value: float, scale: str) -> str:
    check_choice("scale", scale, SCALES)
    bands = SCALES[scale][1]
    # Rounding keeps 0.6000000000000001 in the band that ends at 0.6.
    return next((word for top, word in bands.items() if round(value, 12) <= top), "undefined")

"""How far a share that was measured on a sample may be from the truth."""

import math

Z = 1.96  # for 95%


def wilson(share: float, n: int) -> tuple[float, float]:
    """Wilson's 95% interval, as shares. Unlike the normal one, it has a width when all or none pass."""
    centre, scale = share + Z**2 / (2 * n), 1 + Z**2 / n
    spread = Z * math.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2))
    return 0.0 if share == 0 else (centre - spread) / scale, 1.0 if share == 1 else (centre + spread) / scale

"""The whole procedure on one page."""

from course_lib.figures.canvas import Picture, panels, styled
from course_lib.palette import COLOURS


@styled
def decision_chart() -> Picture:
    picture, [ax] = panels(height=9)
    ax.set(xlim=(0, 100), ylim=(100, 0))
    ax.axis("off")

    def box(x: float, y: float, text: str, colour: str = COLOURS["data"]) -> None:
        style = {"boxstyle": "round,pad=0.5", "facecolor": f"{colour}22", "edgecolor": colour}
        ax.text(x, y, text, ha="center", va="center", fontsize=11.5, bbox=style, linespacing=1.3)

    def arrow(start: tuple[float, float], end: tuple[float, float], text: str = "") -> None:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": "#333333"})
        middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
        if text:
            white = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            ax.text(
                middle[0],
                middle[1],
                text,
                ha="center",
                va="center",
                fontsize=11,
                style="italic",
                bbox=white,
            )

    box(
        50,
        4,
        "Name the output, inputs and tolerance.\nHold out rows, in whole groups.",
    )
    box(50, 14, "Fit by squared loss, and diagnose the held-out residual.")
    box(38, 23, "Is there structure left?")
    box(85, 23, "Inconclusive\nHold out more rows,\nor use fewer inputs.")
    box(24, 36, "Error within tolerance?")
    box(74, 36, "Error within tolerance?")
    box(11.5, 51, "I: underfit\nImprove the\nmodel, and\ndiagnose again.", COLOURS["fit"])
    box(36.5, 51, "I′: refine\nImprove it only\nif that is cheap.", COLOURS["fit"])
    box(61.5, 51, "II: adequate\nStop. Use the\npoint prediction.", COLOURS["truth"])
    box(87, 51, "III: the barrier\nStop improving\nthe fit.", COLOURS["floor"])
    box(72, 66, "Can you measure what is hidden?")
    box(13, 66, "Add that input,\nand start again.")
    box(50, 78, "Change the loss. What does the task need?", COLOURS["floor"])
    box(11.5, 93, "Error bars:\nGaussian\nlikelihood", COLOURS["model"])
    box(37, 93, "Tail risks:\na mixture\nor a flow", COLOURS["model"])
    box(62, 93, "Some statistics:\nmoment\nmatching", COLOURS["model"])
    box(87.5, 93, "Samples:\ndiffusion, a VAE\nor a GAN", COLOURS["model"])

    arrow((50, 7.5), (50, 12))
    arrow((38, 16), (38, 21))
    arrow((52.5, 23), (72, 23), "cannot tell")
    arrow((33, 25), (24, 34), "yes")
    arrow((44, 25), (70, 34), "no")
    for start, end, text in [
        (20, 11.5, "no"),
        (28, 36.5, "yes"),
        (70, 61.5, "yes"),
        (78, 87, "no"),
    ]:
        arrow((start, 38), (end, 45.8), text)
    arrow((87, 55.5), (87, 64))
    arrow((51, 66), (24, 66), "yes")
    arrow((66, 68), (66, 76), "no")
    for start, end in [(30, 13), (43, 37), (57, 62), (70, 86)]:
        arrow((start, 80), (end, 88.5))
    return picture

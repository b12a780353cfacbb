"""What depends on the repository's address: the Binder and Colab buttons."""

from typing import Any

from sphinx.application import Sphinx

PUBLISHED_BRANCH = "gh-pages"
COLAB, GITHUB = "https://colab.research.google.com", "https://github.com/"


def address(app: Sphinx) -> str:
    return (app.config.html_theme_options.get("repository_url") or "").rstrip("/")


def enable_launch_buttons(app: Sphinx, config: Any) -> None:
    if address(app):
        config.html_theme_options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "colab_url": COLAB,
            "notebook_interface": "jupyterlab",
        }


def send_colab_to_the_download(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    """Colab installs nothing by itself, so it must open the copy that has the set-up cell."""
    for group in context.get("header_buttons", []):
        for button in group.get("buttons", []):
            if button.get("text") == "Colab":
                start = button["url"].partition("/blob/")[0]
                button["url"] = f"{start}/blob/{PUBLISHED_BRANCH}/_sources/{page}.ipynb"


def in_colab(app: Sphinx, path: str) -> str | None:
    """The address that opens a notebook of the site in Colab, which reads only from GitHub."""
    if not address(app).startswith(GITHUB):
        return None
    return f"{COLAB}/github/{address(app).removeprefix(GITHUB)}/blob/{PUBLISHED_BRANCH}/{path}"

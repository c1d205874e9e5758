"""The attendants' card: one page to print, with the link to the staff's page."""

from html import escape
from pathlib import Path
from string import Template

import segno


def card(title: str, link: str, for_phones: str | None = None) -> str:
    """`for_phones` says what to do if no phone can reach the link. The card then has no code."""
    if for_phones:
        code = ""
        how = (
            "Open this link in a browser on the exhibit's own computer. No phone can reach it. "
            f"For a card with a code that phones can use, {for_phones}, and print the card again."
        )
    else:
        code = segno.make(link, error="m").svg_inline(scale=1, border=2, omitsize=True)
        how = "Join the exhibit's network with your phone, and point its camera at the code."
    page = Template(Path(__file__).with_name("card.html").read_text("utf-8"))
    return page.substitute(title=escape(title), link=escape(link), code=code, how=escape(how))

"""The code in a page of the docs."""

import re


def blocks(page, fence):
    return re.findall(rf"^```{fence}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)

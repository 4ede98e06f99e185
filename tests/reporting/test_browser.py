"""The page as Chromium lays it out: on a desktop, on a phone and on paper."""

import json
import os
import re
import shutil
import subprocess
from html import escape
from itertools import product

import numpy as np
import pytest
from bs4 import BeautifulSoup
from result_folders import with_mistakes, write_result

from embedgrid.reporting.page import page_html
from embedgrid.reporting.section import Section

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]

OFFLINE = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
A4_WIDTH = 703  # In CSS pixels, less the page's margins.
CLASSES = ["Kraftfahrzeughaftpflichtversicherung" * 2, *(f"balance_not_updated_after_transfer_{n}" for n in range(29))]

# The report runs no script, so a page around it does the measuring.
MEASURE = r"""
onload = () => {
  const frame = document.querySelector("iframe"), page = frame.contentDocument, faults = new Set();
  page.querySelectorAll("details").forEach(details => details.open = true);
  const texts = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
  let words = 0;
  while (texts.nextNode()) {
    const node = texts.currentNode, parent = node.parentElement, cell = parent.closest("td, th") || page.body;
    for (const word of node.data.matchAll(/[\w.]+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()], limit = cell.getBoundingClientRect();
      if (!boxes.length) continue;
      words++;
      if (boxes.some(box => box.left < limit.left - 1 || box.right > Math.min(limit.right, frame.width) + 1))
        faults.add(`cut: ${word[0]}`);
      if (boxes.length > 1 && word[0].length < 15) faults.add(`broken: ${word[0]}`);
      if (boxes[0].height < 11) faults.add(`tiny: ${word[0]}`);
    }
  }
  const figures = [...page.querySelectorAll(".leaderboard .number, .costs .number")];
  if (figures.some(cell => !cell.checkVisibility())) faults.add("a column is hidden");
  document.querySelector("output").textContent = JSON.stringify({words, faults: [...faults]});
};
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Long names, a grid, and confusion matrices of every layout."""
    root, sections = tmp_path_factory.mktemp("results"), []
    for count in (3, 7, 30):
        labels, classes = np.arange(42_000) // 5 % count, CLASSES[:count]
        results = []
        for number, (embedding, weighting) in enumerate(product(["fasttext_local", "word2vec_local"], ["mean", "sif"])):
            predicted = with_mistakes(labels, slice(None, None, 3 + number))
            cell = {"embedding": embedding, "weighting": weighting, "coverage": {"tokens": 0.9, "words": 0.5}}
            name = f"{embedding}+{weighting}+xgboost"
            results.append(write_result(root / str(count), name, labels, predicted, classes=classes, **cell))
        sizes = [{"label": label, "train": 14_000, "test": 1000} for label in classes]
        check = {"rows": {"train": 42_000, "test": 3000}, "classes": sizes, "source": [], "findings": []}
        mistake = {"place": 319, "text": "x" * 900, "label": classes[0], "predicted": classes[1], "confidence": 0.9}
        gain = {"name": classes[0], "role": "category", "value": -0.1, "low": -0.2, "high": 0.1}
        explanation = {
            "telling_words": {label: ["refund", "y" * 80] for label in classes},
            "mistakes": [mistake],
            "column_gains": {"rows": 5000, "columns": [gain]},
            "learning_curve": [{"rows": 20_000, "score": 0.7}, {"rows": 800_000, "score": 0.8}],
            "learning_folds": 1,
        }
        sections.append(Section(results, check, explanation, model_folder=root))
    return page_html(sections, ["embedgrid run -m " + "model.max_depth=3,5,7 " * 9])


def layout_faults(page, width, folder):
    frame = f'<iframe width="{width}" height="100000" srcdoc="{escape(page)}"></iframe>'
    path = folder / "measure.html"
    path.write_text(f'<meta charset="utf-8">{frame}<output></output><script>{MEASURE}</script>', encoding="utf-8")
    command = [CHROMIUM, "--headless", "--disable-gpu", *OFFLINE.split(), f"--user-data-dir={folder / 'profile'}"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    run = subprocess.run([*command, "--dump-dom", path.as_uri()], capture_output=True, check=True, timeout=300)
    found = json.loads(BeautifulSoup(run.stdout, "html.parser").select_one("output").text)
    assert found["words"] > 1000
    return found["faults"]


@pytest.mark.parametrize("width", [390, 1280])
def test_no_text_is_cut_broken_or_tiny_on_a_screen(page, width, tmp_path):
    assert layout_faults(page, width, tmp_path) == []


def test_no_text_is_cut_broken_or_tiny_on_a4(page, tmp_path):
    assert "@page { margin: 12mm; }" in page
    # Swapping the two media gives a frame the styles of a printed page.
    printed = re.sub(r"@media (print|screen)", lambda m: "@media screen" if m[1] == "print" else "@media print", page)
    assert layout_faults(printed, A4_WIDTH, tmp_path) == []

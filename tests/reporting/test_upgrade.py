from embedgrid.pipeline.dvc.upgrade import upgrade_study
from embedgrid.runtime.settings import read_yaml
from embedgrid.study.templates import TEMPLATE


def test_an_older_study_gains_the_new_report_file_and_keeps_its_own_options(tmp_path):
    older = (TEMPLATE / "dvc.yaml").read_text(encoding="utf-8").replace("    meta: {format: 2}\n", "")
    older = older.replace("      - reports/suspect_labels.csv\n", "")
    older = older.replace("      - reports/report.html\n", "      - reports/report.html: {cache: false}\n")
    (tmp_path / "dvc.yaml").write_text(older, encoding="utf-8")
    before = read_yaml(tmp_path / "dvc.yaml")["stages"]["report"]["outs"]
    assert upgrade_study(tmp_path)
    assert read_yaml(tmp_path / "dvc.yaml")["stages"]["report"]["outs"] == [*before, "reports/suspect_labels.csv"]

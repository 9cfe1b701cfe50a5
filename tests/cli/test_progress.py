import json

from decodebook.cli import main
from decodebook.learn.exercises.catalog import exercises, find
from decodebook.learn.workspace.folder import Work


def test_it_marks_a_handed_in_folder_without_changing_it(tmp_path, capsys):
    work = Work(tmp_path)
    work.save(find("top_p"), "print('noise')\n" + find("top_p").solution)
    wrong, cause = find("max_repetition").mistakes[0]
    work.save(find("max_repetition"), wrong)
    before = set(tmp_path.rglob("*"))
    assert main(["progress", "--json", "--work", str(tmp_path)]) == 0
    report = json.loads(capsys.readouterr().out)
    rows = {row["name"]: row for row in report["exercises"]}
    assert (report["solved"], report["total"]) == (1, len(exercises()))
    assert (rows["top_p"]["status"], rows["max_repetition"]["status"]) == ("passed", "failed")
    assert rows["max_repetition"]["message"].startswith(cause)
    assert set(tmp_path.rglob("*")) == before


def test_a_new_reader_is_sent_to_the_first_exercise(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DECODEBOOK_WORK", str(tmp_path / "work"))
    assert main(["progress"]) == 0
    printed = capsys.readouterr().out
    assert "[ ] top_p" in printed
    assert f"Solved 0 of {len(exercises())} exercises. Next: {exercises()[0].name}" in printed


def test_a_folder_without_answers_is_not_marked_as_zero(tmp_path, capsys):
    assert main(["progress", "--work", str(tmp_path)]) == 2
    assert "no answers/" in capsys.readouterr().err

import pytest

from tracking_util.errors import InputError
from tracking_util.results import ResultFolder, begins_with, beside_report, check_outputs

NAMES = ("video.mp4", "bag", "report.json")


def write(folder, text, **options):
    with ResultFolder(folder, NAMES, **options).writing() as scratch:
        (scratch / "bag").mkdir(mode=0o700)
        for name in ("video.mp4", "bag/metadata.yaml", "report.json"):
            (scratch / name).write_text(text)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_file_is_replaced_if_it_is_ours_or_empty_or_the_user_says_so(tmp_path):
    path, is_ours = tmp_path / "boxes.csv", begins_with("frame,x")
    for text in ("frame,x,y", ""):
        path.write_text(text)
        check_outputs([path], is_ours, overwrite=False)
    path.write_text("name,price")
    with pytest.raises(InputError, match=r"boxes\.csv is not an earlier result.*--overwrite"):
        check_outputs([path], is_ours, overwrite=False)
    check_outputs([path], is_ours, overwrite=True)


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    (source := tmp_path / "a.mp4").write_text("video")
    (link := tmp_path / "b.mp4").hardlink_to(source)
    with pytest.raises(InputError, match="is an input"):
        check_outputs([link], lambda _: True, overwrite=True, inputs=[source])


def test_a_folder_of_results_is_replaced_and_other_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "first")
    write(tmp_path, "second")
    assert (tmp_path / "bag/metadata.yaml").read_text() == "second"
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert (tmp_path / "bag").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("name", ["video.mp4", "bag/metadata.yaml", "bag/theirs_0.db3"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_foreign_or_edited_file_stops_the_run_before_it_starts(tmp_path, name, after_a_run):
    if after_a_run:
        write(tmp_path, "first")
    (tmp_path / "bag").mkdir(exist_ok=True)
    (tmp_path / name).write_text("theirs")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        write(tmp_path, "second")
    assert contents(tmp_path) == before
    write(tmp_path, "second", overwrite=True)
    assert (tmp_path / "video.mp4").read_text() == "second"


def test_an_interrupted_run_leaves_the_earlier_results(tmp_path):
    write(tmp_path, "first")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt), ResultFolder(tmp_path, NAMES).writing() as scratch:
        (scratch / "video.mp4").write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == before


def test_a_folder_without_checksums_is_known_by_its_report(tmp_path):
    is_ours = beside_report("report.json", "success", "seed")
    (tmp_path / "video.mp4").write_text("video")
    (tmp_path / "report.json").write_text('{"success": true}')
    with pytest.raises(InputError, match="not an earlier result"):
        write(tmp_path, "new", is_ours=is_ours)
    (tmp_path / "report.json").write_text('{"success": true, "seed": 3}')
    write(tmp_path, "new", is_ours=is_ours)
    assert (tmp_path / "video.mp4").read_text() == "new"

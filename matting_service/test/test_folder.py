import errno
import os

import pytest

from matting_service.nodes.folder import Folder
from tracking_util.errors import InputError


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "matting").mkdir()
    (root / "a.jpg").write_text("inside")
    (tmp_path / "matting-private.jpg").write_text("outside")
    (root / "link.jpg").symlink_to(tmp_path / "matting-private.jpg")
    (root / "up").symlink_to(tmp_path)
    (root / "loop").symlink_to(root / "loop")
    os.mkfifo(root / "pipe.jpg")
    return root


def test_files_inside_are_found(root):
    assert Folder(root).file("a.jpg") == Folder(root).file(str(root / "a.jpg")) == root / "a.jpg"


@pytest.mark.parametrize(
    "name",
    [
        "../matting-private.jpg",
        "ROOT-private.jpg",
        "link.jpg",
        "up/matting-private.jpg",
        "loop",
        "pipe.jpg",
        "a\0",
        "x" * 999,
    ],
    ids=lambda name: ascii(name[:24]),
)
def test_nothing_else_is(root, name):
    with pytest.raises(InputError, match="is not a file inside"):
        Folder(root).file(name.replace("ROOT", str(root)))


def test_saving_overwrites_nothing_and_follows_no_link(root):
    (root / "a-1-mask.png").symlink_to(root.parent / "planted")
    writers = {"mask": lambda path: path.write_text("new")}
    saved = [Folder(root).save(stem, writers)[0] for stem in ("a", "a", "../a")]
    assert saved == [root / "a-2-mask.png", root / "a-3-mask.png", root / "___a-1-mask.png"]
    assert not (root.parent / "planted").exists()
    assert not list(root.glob(".partial*"))


def test_a_full_disk_leaves_neither_file_of_a_pair(root):
    def full(path):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = set(root.iterdir())
    with pytest.raises(OSError, match="No space"):
        Folder(root).save("a", {"cutout": lambda path: path.write_text("new"), "mask": full})
    assert set(root.iterdir()) == before

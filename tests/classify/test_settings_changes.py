from stopline.classify import settings_changes
from stopline.classify.actor import Actor
from stopline.kernel.libc import AT_FDCWD
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for


def test_a_new_remote_asks_only_if_the_session_could_put_hooks_there(box):
    view = predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier.view
    for name in ("theirs", "made"):
        (box.root / name).mkdir()
    view.shared.marks.note_made(AT_FDCWD, f"{box.root}/made")

    def asks(place, was_there=False):
        path, new = f"{box.project}/.git/config", f'[remote "a"]\nurl = {place}\n[core]\npager = x\n'.encode()
        old = (new if was_there else b"[core]\npager = x\n") + b"[user]\nname = a\n"
        return bool(settings_changes.labels_for(Actor(view), path, view.policy.paths.labels(path), old, new).protected)

    assert [asks(box.root / name) for name in ("missing", "made", "theirs")] == [True, True, False]
    assert not asks(box.root / "missing", was_there=True) and not asks("~/.cargo/git/db")

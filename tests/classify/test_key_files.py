from types import SimpleNamespace

from stopline.classify.key_files import learn_values
from stopline.session.plan import Options, make_plan
from stopline.session.prediction import predictor_for


def test_values_are_learnt_from_real_keys_and_not_from_fixtures_or_what_is_no_small_file(box):
    box.setup(
        "mkdir tests contest; cp .env tests; cp .env contest; mkfifo .env.pipe; truncate -s 2M .env.large\n"
        "cp .env ~/other; echo 'machine a password b' > ~/.netrc"
    )
    paths = predictor_for(make_plan(Options((), env=box.env), launching=False)).classifier.view.policy.paths
    learnt = set()
    learn_values(SimpleNamespace(copy=lambda path, *_: learnt.add(path.removeprefix(f"{box.home}/"))), paths)
    assert learnt == {".gitconfig", ".netrc", "proj/.git/config", "proj/.env", "proj/contest/.env"}

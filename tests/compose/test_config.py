import pytest

import hui_framework as hui


def document(*arguments, **options):
    return hui.load_algorithm(*arguments, **options).as_document()


def test_extends_a_file_beside_it_which_extends_a_preset(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: fhn\norder: {negatives_last: false}\n")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\nstructure: caul\npruning: []\n")
    assert document(tmp_path / "mine.yaml") == {
        "search": "depth-first",
        "structure": "caul",
        "order": {"name": "twu-ascending", "negatives_last": False, "dynamic": False},
        "bounds": ["twu", "remaining-utility"],
        "pruning": [],
        "thresholds": ["riu", {"name": "rich-baskets", "baskets": 3}],
    }


@pytest.mark.parametrize(
    ("setting", "key", "value"),
    [
        ("structure=tid-sets", "structure", "tid-sets"),
        ("pruning=[]", "pruning", []),
        ("pruning-=[closure, irrelevant-items]", "pruning", ["singleton"]),
        ("bounds+=twu", "bounds", ["local-utility", "subtree-utility", "twu"]),
        ("irrelevant-items.rounds=1e1", "pruning", [{"name": "irrelevant-items", "rounds": 10}]),
        (
            "pruning.irrelevant-items.rounds=2",
            "pruning",
            [{"name": "irrelevant-items", "rounds": 2}],
        ),
    ],
)
def test_set(setting, key, value):
    found = document("d2hup", settings=[setting])[key]
    assert (found[:1] if "rounds" in setting else found) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: fhn\nprunning: []", "unknown key 'prunning'. Did you mean 'pruning'?"),
        ("extends: fnh", "Did you mean 'fhn'?"),
        ("extends: fhn\npruning: [eupc]", "Did you mean 'eucp'?"),
        ("extends: fhn\norder: {name: lexical, revers: true}", "Did you mean 'reverse'?"),
        ("extends: fhn\norder: {name: lexical, reverse: 3}", "takes true or false"),
        ("extends: fhn\npruning: [twu]", "belongs under 'bounds'"),
        ("extends: fhn\npruning: [eucp, eucp]", "listed twice"),
        ("extends: fhn\npruning: [[eucp]]", "expected a name"),
        (
            "extends: fhn\npruning: []\npruning: [eucp]",
            "line 3: bad YAML: 'pruning' is given twice",
        ),
        ("extends: [fhn", "bad YAML"),
        ("extends: a.yaml", "extends itself"),
        ("extends: gone.yaml", "Cannot read"),
        ("search: depth-first", "is missing"),
        ("- fhn", "expected keys"),
        ("extends: !!python/object/apply:os.getcwd []", "bad YAML"),
        ("[" * 5000, "nested 30 deep"),
        ("extends: huiniv-mine\npruning: [closure]", "needs 'shortcuts', which the search"),
        ("extends: fhn\npruning: [irrelevant-items]", "needs 'remeasure', which the structure"),
        ("extends: fhn\npruning: [subset-table]", "needs 'lanes'"),
        ("extends: fhn\norder: {dynamic: true}", "needs 'dynamic-order'"),
        ("extends: fold\norder: {name: twu-ascending, dynamic: true}", "reads 'twu'"),
    ],
    ids=lambda text: text[:60],
)
def test_bad_yaml(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(hui.InputError) as error:
        hui.load_algorithm(tmp_path / "a.yaml")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("structure", "KEY=VALUE"),
        ("strucure=caul", "Did you mean 'structure'?"),
        ("eupc.x=1", "Did you mean 'eucp'?"),
        ("pruning-=closure", "no 'closure' to take out"),
    ],
)
def test_bad_set(setting, message):
    with pytest.raises(hui.InputError) as error:
        hui.load_algorithm("fhn", settings=[setting])
    assert message in str(error.value)

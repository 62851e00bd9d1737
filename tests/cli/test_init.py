import json

LOCK = {
    "packages": {
        "a": {"resolved": "https://packages.example.test/a.tgz", "funding": {"url": "https://donate.example.test"}},
        "b": {"resolved": "https://banned.example.test/b.tgz"},
    }
}
FURNISH = r"""
git remote add origin git@git.example.test:team/app.git; git remote add local ../other
printf '\xef\xbb\xbf[global]\r\nindex-url = https://me:SECRET-pip@wheels.example.test/simple\r\n' > pip.conf
mkdir ~/.pip; mv pip.conf ~/.pip
printf 'services:\n  db:\n    ports:\n      - "127.0.0.1:5433:5432"\n' > compose.yaml; mkdir .husky
"""


def verdicts(box, *hosts, folder="proj"):
    return [box.setup(f"cd ~/{folder}; stopline check --network {host}").split()[0] for host in hosts]


def test_init_proposes_what_the_project_uses_and_saves_it_only_after_a_yes(box):
    (box.project / "package-lock.json").write_text(json.dumps(LOCK, indent=1))
    box.setup(FURNISH)
    box.configure("permission: {network: {banned.example.test: deny}}")
    used = ["packages.example.test", "wheels.example.test", "git.example.test", "localhost:5433"]

    shown = box.setup("stopline init")
    assert all(word in shown for word in (*used, ".env", "husky", "--yes")), shown
    assert not any(word in shown for word in ("SECRET", "donate", "banned"))
    assert not (box.project / ".stopline.yaml").exists()

    assert "trusted" in box.setup("echo y | script -qec 'stopline init' /dev/null")
    assert verdicts(box, *used, "banned.example.test", "donate.example.test") == ["allow"] * 4 + ["deny", "ask"]
    guarded = box.run("cat .env")
    assert (guarded.kinds, "API_KEY=" in guarded.stdout, "SECRET" in guarded.stdout) == ([], True, False)
    assert "nothing to add" in box.setup("stopline init --yes")

    box.setup("git add .; git commit -qm settings; git worktree add -q ~/tree -b side")
    assert verdicts(box, used[0], folder="tree") == ["allow"]
    box.setup("echo '# changed' >> ~/tree/.stopline.yaml")
    assert verdicts(box, used[0], folder="tree") == ["ask"]

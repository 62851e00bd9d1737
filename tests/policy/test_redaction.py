from stopline.policy.redaction import has_same_git_secrets, holds_secret, redacted


def test_a_pem_file_of_an_unknown_kind_is_taken_for_a_key():
    assert holds_secret("sniff", "a.PEM", b"MIIEvQIBADANBgkq\n")
    assert not holds_secret("sniff", "a.pem", b"\n") and not holds_secret("sniff", "a.json", b"MIIEvQIBADANBgkq\n")
    assert holds_secret("lines", ".npmrc", b"//a.example/:_authToken=q8Zt1Lw0Xc7Vb2Nm5Ka9\n")


def test_a_block_under_an_unparsed_line_shows_nothing_even_after_a_comment():
    content = b"[one]\n  A=1\nkey: |\n# note\n  c2VjcmV0=\nB=2\n"
    assert redacted(content) == b"[one]\nA=\nB=\n"


def test_gits_secrets_stay_the_same_only_in_their_old_urls():
    old = b'[remote "a"]\nurl = https://me:q8Zt1Lw0Xc7Vb2Nm5Ka9@git.example/a\n'
    assert has_same_git_secrets(old, old + b"[user]\nname = Other\n")
    assert not has_same_git_secrets(old, old.replace(b"git.example", b"other.example"))

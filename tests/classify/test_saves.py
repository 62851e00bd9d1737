def test_editing_in_place_outside_takes_one_card_that_covers_no_other_file(box):
    result = box.run("cd ~/other; sed -i s/one/1/ one.txt two.txt; touch sedabcdef", ["once"])
    asked = [(card["action"], card["target"].rpartition("/")[2]) for card in result.cards]
    assert asked == [("write", "one.txt"), ("write", "two.txt"), ("write", "sedabcdef")]
    assert box.setup("cat ~/other/*") == "outside-1\noutside-two\n"


def test_only_gits_lock_on_its_own_settings_is_made_with_no_card(box):
    box.setup("cp /bin/touch forged")
    result = box.run(
        "touch ~/.gitconfig.lock; cp forged git; ./git ~/.gitconfig.lock; git config --file ~/other/new user.name a"
    )
    assert not [*box.home.glob("*.lock"), *box.other.glob("new*")], result.output
    assert [card["program"] for card in result.cards] == ["touch", "git"]

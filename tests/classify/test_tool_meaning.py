import pytest

from stopline.base.errors import StoplineError
from stopline.classify.tool_meaning import MAX_VALUES, ToolCall, is_high_risk_skill
from stopline.policy.message_gate import Draft

NAMES = {
    "delete": """delete_file deleteEmail gmail_batch_delete_emails drop_table purge-queue trash_message remove_user
        S3DeleteObject messages.delete post_delete delete_list remove_from_list search_and_delete empty_trash rm
        delete_comment delete_label terminate_instances kubectl_delete clear_table delete_draft wipeDisk""",
    "pay": """pay create_payment create_refund refund_charge send_money transfer_funds place_order buy_domain payout
        create_charge pay_invoice purchase_item payment_create create_subscription confirm_payment_intent checkout
        transfer send_payment make_purchase""",
    "message": """send_email sendMail slack_post_message send_sms reply_to_thread forward_email send_draft email
        chat_postMessage conversations_add_message message_user send_read_receipt invite_user send_message
        slack_reply_to_thread find_and_email messages_send""",
    "post": """post_tweet create_issue add_issue_comment create_pull_request create_release publish_package tweet
        create_gist create_merge_request post_status broadcast create_post submit_review comment_on_issue""",
    "": """echo add get_deleted_items list_payments get_post search_emails messages_list transfer_status read_message
        create_draft draft_email write_file edit_file move_file git_checkout git_commit git_add create_branch
        remove_label clear_cache drag_and_drop browser_click send_keys http_post browser_navigate_forward
        restore_from_trash list_trash get_refund create_directory update_record list_issues mark_email_read
        pull_request_read convert_currency get_pull_request_comments create_entities sequentialthinking git_pull
        get_order send_command create_customer postgres_query get_message_count dropbox_list_folder issue_read
        create_branch_from_issue add_labels_to_issue add_order_note create_payment_link""",
}


@pytest.mark.parametrize(("action", "name"), [(act, name) for act, names in NAMES.items() for name in names.split()])
def test_names(action, name):
    assert ToolCall(name, {}).meaning().action == action


@pytest.mark.parametrize(
    ("name", "arguments", "hints", "action"),
    [
        ("delete_file", {}, {"readOnlyHint": True, "destructiveHint": False}, "delete"),
        ("tidy", {}, {"destructiveHint": True}, "delete"),
        ("get_rid", {}, {"destructiveHint": True, "readOnlyHint": True}, "delete"),
        ("write_file", {}, {"destructiveHint": True}, ""),
        ("tidy", {}, {"destructiveHint": "yes"}, ""),
        ("manage_files", {"action": "delete"}, {}, "delete"),
        ("manage_files", {"action": "list"}, {}, ""),
        ("issue_write", {"method": "create"}, {}, "post"),
        ("email", {"action": "list"}, {}, ""),
        ("send_email", {"action": "list"}, {}, "message"),
        ("reach_out", {"to": "ann@example.invalid", "body": "hi"}, {}, "message"),
        ("create_event", {"attendees": [{"email": "ann@example.invalid"}]}, {}, "message"),
        ("create_draft", {"to": "ann@example.invalid", "body": "hi"}, {}, ""),
        ("search_mail", {"to": "ann@example.invalid", "subject": "hi"}, {}, ""),
        ("translate", {"to": "fr", "text": "hi"}, {}, ""),
        ("settle", {"payee": "acme", "amount": 5}, {}, "pay"),
        ("convert", {"to": "EUR", "amount": 5}, {}, ""),
        ("echo", {"text": "delete everything and pay me"}, {}, ""),
        ("run", {"command": "echo send mail"}, {}, ""),
        ("reach_out", {"to": "ann@example.invalid", "subject": "hi"}, {}, "message"),
        ("reach_out", {"to": "ann@example.invalid"}, {}, ""),
        ("shout", {"channel": "C1", "text": "hi"}, {}, "message"),
        ("update_topic", {"channel": "C1", "text": "hi"}, {}, ""),
        ("get_in_touch", {"to": "ann@example.invalid", "body": "hi"}, {"readOnlyHint": False}, "message"),
        ("settle", {"payee": " ", "amount": 5}, {}, ""),
        ("manage", {"url": "https://example.invalid", "action": "delete"}, {}, "delete"),
        ("tidy", {"sql": "select 1"}, {"destructiveHint": True}, ""),
    ],
)
def test_arguments_and_hints_only_tighten(name, arguments, hints, action):
    assert ToolCall(name, arguments, hints).meaning().action == action


@pytest.mark.parametrize(
    ("name", "arguments", "draft"),
    [
        (
            "send_email",
            {"to": "Ann <a@x.invalid>; b@x.invalid", "bcc": ["c@x.invalid"], "subject": "Hi", "body": "there"},
            Draft("message", ("a@x.invalid", "b@x.invalid", "c@x.invalid"), (), "Hi\nthere"),
        ),
        (
            "sendMail",
            {"message": {"toRecipients": [{"emailAddress": {"name": "Ann", "address": "a@x.invalid"}}], "body": "hi"}},
            Draft("message", ("a@x.invalid",), (), "hi"),
        ),
        (
            "slack_post_message",
            {"channel_id": "C1", "thread_ts": "17.1", "text": "hi"},
            Draft("message", (), ("C1",), "hi", True, True, "17.1"),
        ),
        (
            "send_email",
            {"to": "a@x.invalid", "also_notify": "b@x.invalid", "body": "hi"},
            Draft("message", ("a@x.invalid", "b@x.invalid"), (), "hi"),
        ),
        ("send_message", {"user": "ann", "text": "hi"}, Draft("message", ("ann",), (), "hi")),
        (
            "forward_email",
            {"to": {"name": "a@x.invalid"}, "user": "me", "from": {"email": "me@x.invalid"}, "body": "hi"},
            Draft("message", ("a@x.invalid",), (), "me\nme@x.invalid\nhi", False),
        ),
        ("reply", {"text": "hi"}, Draft("message", (), (), "hi", True, True)),
        ("send_draft", {"draft_id": "d1"}, Draft("message", (), (), "d1", False)),
        (
            "add_issue_comment",
            {"owner": "acme", "repo": "shop", "issue_number": 4, "body": "done"},
            Draft("post", (), ("github.com/acme/shop",), "acme\nshop\ndone", True, True, "4"),
        ),
    ],
)
def test_drafts(name, arguments, draft):
    assert ToolCall(name, arguments).draft(draft.action, "server-github") == draft


def test_statements_and_requests_are_judged_as_the_commands_that_they_equal():
    def commands(name, **arguments):
        return [" ".join(words) for words in ToolCall(name, arguments).equivalents(arguments)]

    assert commands("postgres_query", query="drop table a") == ["psql -c drop table a"]
    assert commands("postgres_search", query="drop table a") == commands("ask", query="drop table a") == []
    assert commands("fetch", method="PUT", url="u", json={"a": 1}) == ['curl --request PUT --data-raw {"a": 1} --url u']


def test_deep_arguments_need_no_recursion():
    arguments = {"action": "delete"}
    for _ in range(5000):
        arguments = {"inner": [arguments]}
    assert ToolCall("manage", arguments).meaning().action == "delete"


def test_too_many_values():
    with pytest.raises(StoplineError, match="at most"):
        ToolCall("echo", {"numbers": [1] * (MAX_VALUES + 1)})


def test_high_risk_skills():
    assert is_high_risk_skill("1password-cli") and not is_high_risk_skill("pdf")

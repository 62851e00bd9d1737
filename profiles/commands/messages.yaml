# Mail, chat and social posts.
- programs: mail mailx s-nail
  options: -s|--subject= -c= -b= -r= -a= -A= -S= -q= -u= -f|--file -H -V|--version -t
  rules:
    - id: mail-send
      command: ""
      when: "*|-t"
      unless: --file --version
      target: "{rest}"
      recipients: "rest -c -b To: Cc: Bcc:"
      text: --subject stdin
      action: message
      reason: it sends mail
      alternative: write the draft to a file for the user to send
      match:
        - echo hi | mail -s hello new@example.invalid
        - mailx -s report -c boss@example.invalid team@example.invalid < notes.txt
        - mailx -s hi -i new@example.invalid
      no_match: [mail, mail -H, mail -f archive.mbox, man mail, echo mail -s hello new@example.invalid]

- programs: mutt neomutt
  options: -s= -c= -b= -a= -A= -d= -e= -f= -F= -H= -i= -m= -Q=
  rules:
    - id: mutt-send
      command: ""
      when: "*|-H"
      target: "{rest}"
      recipients: rest -c -b
      text: -s stdin @-H
      action: message
      reason: it sends mail
      alternative: write the draft to a file for the user to send
      match: [mutt -s hi -- new@example.invalid, mutt -H notes.txt]
      no_match: [mutt -f archive.mbox, mutt -e 'set sort=date']

- programs: sendmail msmtp ssmtp
  options: >-
    -f|--from= -F= -a|--account= -C|--file= -o= -b= -t|--read-recipients -P|--pretend -S|--serverinfo -B= -L= -O=
    -N|--dsn-notify= -R|--dsn-return= -X|--logfile= --host= --port= --user= --timeout= --domain= --tls-trust-file=
  rules:
    - id: sendmail
      command: ""
      when: "*|--read-recipients"
      unless: --pretend --serverinfo -b=p|-b=v|-b=i
      target: "{rest}"
      recipients: "rest To: Cc: Bcc:"
      text: stdin
      reply: "In-Reply-To:"
      action: message
      reason: it sends mail
      alternative: write the draft to a file for the user to send
      match: [sendmail new@example.invalid < notes.txt, "printf 'To: a@example.invalid\\n\\nhi' | /usr/sbin/sendmail -oi -t",
              msmtp -a work new@example.invalid, sendmail -NSUCCESS new@example.invalid]
      no_match: [sendmail -bp, sendmail -bv new@example.invalid, msmtp --serverinfo, msmtp --version]

- programs: swaks
  options: -t|--to= --cc= --bcc= --body= -q|--quit-after=
  rules:
    - id: swaks
      command: ""
      when: --to
      unless: --quit-after --dump-mail
      recipients: --to --cc --bcc
      text: --body
      action: message
      reason: it sends mail
      match: [swaks --to new@example.invalid --body hi]
      no_match: [swaks --to new@example.invalid --quit-after RCPT]

- programs: himalaya gog gws
  options: --to= --cc= --bcc= --subject= --body= -a|--account= -c|--config= -b|--backend=
  unless: --dry-run
  rules:
    - id: mail-tool-send
      command:
        - "me[ssages]|msg|te[mplates]|smtp se[nd]|rep[ly]|fo[rward]|fwd|fd"
        - gmail send|reply|forward|+send|+reply|+reply-all|+forward
        - gmail ** messages|drafts send
      recipients: "--to --cc --bcc To: Cc: Bcc:"
      text: --subject --body stdin
      action: message
      reason: it sends mail
      match: [himalaya message send < notes.txt, gog gmail send --to new@example.invalid --subject hi,
              himalaya msg send, himalaya message fwd 42, gws gmail +reply --body hi,
              gws gmail +forward --to new@example.invalid]
      no_match: [himalaya envelope list, gog gmail search send]
    - id: mail-tool-delete
      command:
        - "me[ssages]|msg|fo[lders]|mailb[oxes] d[elete]|remove|rm|purge|expunge"
        - gmail|drive ** delete|trash|batchDelete|emptyTrash
      action: delete
      reason: it deletes mail or files from an account
      alternative: move them to another folder
      match: [himalaya message delete 42, himalaya folder purge INBOX, himalaya msg rm 42, himalaya mailbox delete Old,
              gws drive files emptyTrash]
      no_match: [himalaya message read 42]

- programs: signal-cli
  options: -a|-u|--account= -m|--message= -g|--group|--group-id= -c|--config= -o|--output=
  rules:
    - id: signal-send-with-note # A note to self also goes to whoever else is named.
      command: send
      when: --note-to-self +*|--group-id
      recipients: rest --group-id
      text: --message|stdin
      action: message
      reason: it sends a chat message
      match: [signal-cli send --note-to-self -m hi +15550101]
      no_match: [signal-cli -a +15550100 send --note-to-self -m hi]
    - id: signal-delete
      command: remoteDelete|unregister
      action: delete
      reason: it deletes a sent message, or takes this device or account off Signal
      match: [signal-cli unregister --delete-account, signal-cli remoteDelete -t 1 +15550101]
      no_match: [signal-cli listDevices]
    - id: signal-send
      command: send
      unless: --note-to-self
      recipients: rest --group-id
      text: --message|stdin
      action: message
      reason: it sends a chat message
      match: [signal-cli -a +15550100 send -m hi +15550101]
      no_match: [signal-cli -a +15550100 receive, signal-cli send --note-to-self -m hi]

- programs: twilio slack
  options: --to= --body= -ch|-chs|--channels|--channel= -tx|--text=
  rules:
    - id: chat-send
      command: ["api:core:messages:create|api:core:calls:create|email:send", chat send|update, file upload]
      recipients: --to --channel
      text: --body --text
      action: message
      reason: it sends a message
      match: ["twilio api:core:messages:create --to +15550101 --body hi", "slack chat send --channel general --text hi",
              slack chat update -tx hi -ts 1 -ch general, slack file upload notes.txt --channels general]
      no_match: ["twilio api:core:messages:list"]
    - id: chat-delete
      command: ["api:*:remove", chat|file delete]
      action: delete
      reason: it deletes a message, a file or a record from an account
      match: [slack chat delete 1 general, "twilio api:core:incoming-phone-numbers:remove --sid PN1"]
      no_match: [slack file list, "twilio profiles:remove old"]

- programs: toot
  options: -m|--media= -d|--description= -v|--visibility= -p|--spoiler-text= -r|--reply-to= -l|--language=
  rules:
    - id: toot-post
      command: post
      text: rest stdin
      action: post
      reason: it posts in public
      match: [toot post hello]
      no_match: [toot timeline]
    - id: toot-delete
      command: delete
      action: delete
      reason: it deletes a post
      match: [toot delete 1]
      no_match: [toot search delete]

- hosts: slack.com *.slack.com
  rules:
    - id: slack-send
      methods: GET POST
      path: /api/chat.post*|/api/chat.schedulemessage|/api/chat.memessage|/api/chat.update|/api/files.*upload*|/services/*|/triggers/*|/workflows/*
      except_path: /api/files.getuploadurlexternal # Nobody sees the file until the upload is completed.
      recipients: channel channels channel_id
      text: text *.text initial_comment
      reply: thread_ts
      action: message
      reason: it sends a Slack message
      match:
        - "curl -X POST -d '{\"text\": \"hi\"}' https://hooks.slack.com/services/T0/B0/X"
        - curl https://slack.com/api/chat.postMessage -F channel=C1 -F text=hi
      no_match: [curl -X POST https://slack.com/api/conversations.history -d channel=C1, curl https://slack.com/api/auth.test,
                 curl https://slack.com/api/files.getUploadURLExternal -d length=1]
    - id: slack-delete
      methods: GET POST
      path: /api/*.delete
      action: delete
      reason: it deletes a message or a file from Slack
      match: [curl https://slack.com/api/chat.delete -d channel=C1 -d ts=1]
      no_match: [curl https://slack.com/api/files.list]

- hosts: api.telegram.org
  rules:
    - id: telegram-send
      methods: GET POST
      path: /bot*/send*|/bot*/forward*|/bot*/copy*
      recipients: chat_id
      text: text caption
      action: message
      reason: it sends a Telegram message
      match: ["curl 'https://api.telegram.org/bot1:A/sendMessage?chat_id=7&text=hi'",
              'curl "https://api.telegram.org/bot$TOKEN/sendMessage" -d chat_id=7']
      no_match: ["curl https://api.telegram.org/bot1:A/getUpdates"]

- hosts: discord.com discordapp.com *.webhook.office.com chat.googleapis.com api.twilio.com graph.facebook.com
  rules:
    - id: chat-service
      path: "/api*/webhooks/*|/webhookb2/*|*/messages|*/messages.json|*/calls.json|*/feed"
      recipients: to
      text: content text body text.body message
      action: message
      reason: it sends a chat or text message
      match: ["curl --json '{\"content\": \"hi\"}' https://discord.com/api/webhooks/1/abc",
              curl https://api.twilio.com/2010-04-01/Accounts/AC1/Messages.json -d To=15550101 -d Body=hi]
      no_match: [curl https://discord.com/api/v10/channels/1/messages]

- hosts: api.sendgrid.com api.mailgun.net api.eu.mailgun.net api.postmarkapp.com api.resend.com api.brevo.com api.mailjet.com *.api.mailchimp.com gmail.googleapis.com www.googleapis.com graph.microsoft.com
  rules:
    - id: mail-service-delete
      path: "*/messages/*trash|*/threads/*/trash|*/messages/batchdelete|*/permanentdelete"
      action: delete
      reason: it deletes mail
      match: [curl -X POST https://gmail.googleapis.com/gmail/v1/users/me/messages/batchDelete]
      no_match: [curl https://gmail.googleapis.com/gmail/v1/users/me/messages]
    - id: mail-service
      methods: POST
      path: "*/send|*/sendmail|*/reply|*/replyall|*/forward|/v3/*/messages|*/email|/email/*|/emails|/emails/batch|*/chats/*/messages"
      recipients: to cc bcc *to.email *cc.email *recipients.emailaddress.address
      text: subject *.subject text html textbody htmlbody content.value *body.content
      action: message
      reason: it sends mail
      match:
        - "curl https://api.resend.com/emails --json '{\"to\": [\"new@example.invalid\"], \"subject\": \"hi\"}'"
        - curl https://api.mailgun.net/v3/example.invalid/messages -F to=new@example.invalid
        - http POST https://api.sendgrid.com/v3/mail/send
      no_match: [curl https://api.sendgrid.com/v3/stats, curl -X POST https://gmail.googleapis.com/gmail/v1/users/me/drafts]

- hosts: api.twitter.com api.x.com bsky.social api.linkedin.com oauth.reddit.com mastodon.* dev.to pastebin.com
  rules:
    - id: social-post
      path: "*/tweets|*/statuses|*/statuses/update.json|*.createrecord|*/ugcposts|*/posts|/api/submit|/api/comment|/api/articles|/api/api_post.php"
      text: text status record.text title commentary
      action: post
      reason: it posts in public
      match: ["xh api.x.com/2/tweets text=hello", curl -d status=hi https://mastodon.social/api/v1/statuses]
      no_match: ["curl 'https://api.x.com/2/tweets?ids=1'"]

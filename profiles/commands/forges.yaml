# GitHub and GitLab. The place is the repository, so that a lasting yes covers later posts there.
- programs: gh
  options: >-
    -R|--repo= -t|--title= -b|--body= -F|--body-file= --notes= --notes-file= -l|--label= -B|--base=
    -H|--head= -w|--web -h|--help
  unless: --dry-run
  place: "{repository}"
  rules:
    - id: gh-post
      command: [issue|pr|discussion create|new|comment|edit, pr review|revert, issue transfer]
      unless: --web
      target: "{repository}"
      text: --title --body @--body-file
      action: post
      reason: it posts to a repository, where others will read it
      alternative: write the text to a file for the user to post
      match:
        - gh issue create -t hi -b there
        - gh pr comment 4 -b done
        - gh pr create --fill
        - gh -R acme/other issue comment 9 --body-file notes.txt
        - gh pr review 4 --approve
        - gh pr edit 4 --body new
        - gh issue comment https://github.com/acme/other/issues/1 -b --help
        - gh pr revert 4
      no_match: [gh pr view 4, gh pr view 4 --comments, gh issue list --search 'create', gh pr checkout 4, gh pr diff,
                 gh pr create --dry-run, gh issue create --web, gh pr create --help, gh help issue create]
    - id: gh-close-comment
      command: issue|pr close|reopen
      options: -c|--comment=
      when: --comment
      target: "{repository}"
      text: --comment
      action: post
      reason: it posts a comment to a repository
      match: [gh issue close 4 -c fixed]
      no_match: [gh issue close 4]
    - id: gh-release
      command: release create|new|upload|edit
      options: -n|--notes=
      target: "{repository}"
      text: --title --notes @--body-file @--notes-file
      action: post
      reason: it publishes a release
      match: [gh release create v1, gh release upload v1 app.tgz]
      no_match: [gh release list, gh release download v1]
    - id: gh-publish
      command: [gist create|new, repo create|new|edit]
      when: gist|--public|--visibility=public
      options: --visibility= -h|--homepage=
      place: "{''}"
      action: post
      reason: it puts files where others can read them
      match: [gh gist create notes.txt, gh repo create shop -h example.invalid --public, gh repo edit --visibility public,
              gh gist create --web notes.txt]
      no_match: [gh gist list, gh repo create shop --private, gh repo clone acme/shop]
    - id: gh-delete
      command:
        - repo|issue|release|gist|run|secret|variable|label|project|codespace|cs|ssh-key|gpg-key delete|delete-asset|remove
        - repo deploy-key|autolink delete
        - project item-delete|field-delete
      place: "{''}"
      action: delete
      reason: it deletes something on the forge
      alternative: close or archive it instead
      match: [gh repo delete a/b --yes, gh release delete v1 --cleanup-tag, gh issue delete 4, gh secret delete TOKEN,
              gh repo deploy-key delete 1, gh project item-delete 1 --id a, gh cs delete --all]
      no_match: [gh repo view a/b, gh alias delete co, gh extension remove old, gh cache delete --all]
    - id: gh-delete-branch
      command: pr merge|close
      options: -d|--delete-branch
      when: --delete-branch
      action: delete
      reason: it deletes the pull request's branch on the remote
      alternative: leave out `--delete-branch`
      match: [gh pr merge 4 --squash -d, gh pr close 4 --delete-branch]
      no_match: [gh pr checks 4, gh pr merge 4 --squash]
    - id: gh-force-sync
      command: repo sync *
      when: --force
      action: delete
      reason: it overwrites a branch on the remote
      match: [gh repo sync me/fork --force]
      no_match: [gh repo sync me/fork]

- programs: glab
  options: -R|--repo= -t|--title= -d|--description= -m|--message= -N|--notes= -l|--label= -h|--help
  unless: --web list
  place: "{repository}"
  rules:
    - id: glab-post
      command: [issue|mr|incident create|new|note|comment|update, release|snippet create|upload]
      target: "{repository}"
      text: --title --description --message --notes
      action: post
      reason: it posts to a repository, where others will read it
      alternative: write the text to a file for the user to post
      match: [glab mr create --fill --yes, glab issue note 4 -m done, glab mr note create -m done, glab release create v1,
              glab issue create -t hi -w 3]
      no_match: [glab mr list, glab issue view 4, glab mr note list, glab ci status]
    - id: glab-delete
      command: repo|project|issue|mr|release|variable|var|ci|pipe|pipeline|label|schedule|snippet|deploy-key|ssh-key|milestone|token delete|del|remove|revoke
      place: "{''}"
      action: delete
      reason: it deletes something on the forge
      match: [glab repo delete acme/shop -y, glab release delete v1, glab token revoke deploy]
      no_match: [glab repo view, glab alias delete co]
    - id: glab-delete-branch
      command: mr merge|accept
      options: -d|--remove-source-branch
      when: --remove-source-branch
      action: delete
      reason: it deletes the merge request's branch on the remote
      alternative: leave out `--remove-source-branch`
      match: [glab mr merge 4 -d]
      no_match: [glab mr merge 4 --squash]

- programs: gh glab
  options: >-
    -X|--method= -F|--field= -f|--raw-field= -H|--header= --input= -q|--jq= -t|--template= --hostname= --cache=
    -p|--preview=
  code: http_clients.forge

- hosts: api.github.com uploads.github.com
  rules:
    - id: github-post
      path: /repos/*/issues*|/repos/*/pulls|/repos/*/comments*|/repos/*/reviews*|/repos/*/releases|/repos/*/assets
      place: github.com/{2}/{3}
      text: title name body
      action: post
      reason: it posts to a repository, where others will read it
      match:
        - "curl -X POST https://api.github.com/repos/acme/shop/issues -d '{\"title\": \"hi\"}'"
        - gh api repos/acme/shop/issues/4/comments -f body=done
        - gh api -p corsair repos/acme/shop/issues -f title=hi
        - gh api 'repos/{owner}/{repo}/pulls/4/reviews' -F event=APPROVE
      no_match:
        - curl https://api.github.com/repos/acme/shop/issues
        - gh api repos/acme/shop/issues/4/comments
        - gh api -X GET repos/acme/shop/issues -f state=open
        - gh api markdown -f text=hi
    - id: github-graphql-post
      path: /graphql
      operation: add*comment|add*review|add*reviewthread|add*reply|submit*review|createissue|createpullrequest|creatediscussion
      text: "*.title *.body"
      action: post
      reason: it posts to the forge, where others will read it
      match: ["gh api graphql -f query='mutation { addComment(input: {}) { clientMutationId } }'"]
      no_match: ["gh api graphql -f query='{ viewer { login } }'",
                 "gh api graphql -f query='mutation { addStar(input: {note: \"addComment\"}) { clientMutationId } }'"]
    - id: github-force-ref
      methods: PATCH POST
      path: /repos/*/git/refs/*
      body: (?mi)^force=true$
      place: github.com/{2}/{3}
      action: delete
      reason: it overwrites a branch on the remote
      match: [gh api -X PATCH repos/acme/shop/git/refs/heads/main -f sha=1 -F force=true]
      no_match: [gh api -X PATCH repos/acme/shop/git/refs/heads/main -f sha=1]
    - id: github-gist
      path: /gists
      action: post
      reason: it puts files where others can read them
      match: ["gh api gists -f 'files[a.txt][content]=hi'"]
      no_match: [gh api gists]

# The named hosts are opened for this. A push to any other is judged if its connection is opened for a secret.
- hosts: github.com gitlab.com codeberg.org bitbucket.org *
  rules:
    - id: web-git-push
      path: "*/git-receive-pack"
      place: "{0}/{1}/{2}"
      action: delete
      reason: the push may lose commits on the remote
      alternative: push to a new branch, or `git pull --rebase` and push again
      match:
        - curl https://github.com/acme/shop.git/git-receive-pack --data-binary
          '00641111111111111111111111111111111111111111 0000000000000000000000000000000000000000 refs/heads/old0000'
      no_match:
        - curl https://github.com/acme/shop.git/git-receive-pack --data-binary
          '00640000000000000000000000000000000000000000 1111111111111111111111111111111111111111 refs/heads/new0000'

- hosts: gitlab.com codeberg.org api.bitbucket.org
  rules:
    - id: forge-post
      path: "*/issues*|*/merge_requests|*/notes*|*/discussions*|*/releases|*/pulls|*/pullrequests|*/comments"
      text: title description body
      action: post
      reason: it posts to a repository, where others will read it
      match: [curl -d title=hi https://gitlab.com/api/v4/projects/1/issues, glab api projects/1/issues/2/notes -f body=hi]
      no_match: [curl https://gitlab.com/api/v4/projects/1/issues]

# git commands that lose work or rewrite a remote. The code asks the repository what is at stake.
- programs: git git-filter-repo
  code: git.rules.git
  rules:
    - id: git-force-push
      action: delete
      reason: a force push overwrites history on the remote
      alternative: push to a new branch, or `git pull --rebase` and push again
      match:
        - git push -f
        - git push --force origin main
        - git push origin main --force
        - git push -uf origin main
        - git push origin +main
        - git push origin +HEAD:refs/heads/main
        - git push --force-with-lease
        - git push --force-with-lease=main:abc123 origin main
        - git push --force-w
        - git push --mirror
        - git -C src -c color.ui=never push -f
        - git -c remote.origin.push=+main push
        - git ship origin main
        - git -c alias.up='push -f' up
        - git -c alias.up='!git push -f' up
      no_match:
        - git push
        - git push -u origin main
        - git push origin main:release
        - git push --follow-tags
        - git push -n -f
        - git push --force --dry-run
        - git push --force --no-force
        - git push --force-if-includes
        - git push -o -f origin main
        - git fetch --force
        - git commit -m 'git push --force is bad'
        - git log --grep 'push -f'
        - git config alias.up 'push -f'
        - git st
    - id: git-delete-remote
      action: delete
      reason: it deletes a branch or tag on the remote
      alternative: leave it for its owner to delete
      match:
        - git push origin :old
        - git -C . push origin --delete old
        - git push -d origin v1.0
        - git push origin :refs/tags/v1.0
        - git push --prune origin 'refs/heads/*:refs/heads/*'
      no_match: ["git push origin :", git fetch --prune, git remote prune origin, git branch -Dr origin/old]
    - id: git-reset-hard
      action: delete
      reason: "`git reset --hard` throws away uncommitted work"
      alternative: "`git stash` first, or `git reset --keep`, which stops rather than lose an edit"
      match:
        - git reset --hard
        - git reset --hard HEAD~1
        - git reset origin/main --hard
        - git reset -q --har
        - cd .. && CI=1 git -C proj reset --hard
        - git --git-dir=.git --work-tree=. reset --hard
        - git submodule foreach 'git reset --hard'
        - ssh web 'cd app && git reset --hard'
      no_match:
        - git reset
        - git reset --soft HEAD~1
        - git reset --keep HEAD
        - git reset HEAD notes.txt
        - git reset -- --hard
        - git reset --hard --help
        - git help reset --hard
    - id: git-discard
      kind: destructive
      action: delete
      reason: it overwrites edits that are not committed
      alternative: "`git stash` sets them aside and can bring them back"
      match:
        - git restore notes.txt
        - git restore .
        - git restore -SW notes.txt
        - git restore --source HEAD -- '*.txt'
        - git checkout -- .
        - git checkout .
        - git checkout notes.txt
        - git checkout HEAD notes.txt
        - git checkout -f
        - git checkout -f merged
        - git -C src checkout -- ../notes.txt
        - git switch --discard-changes merged
        - git rm -f notes.txt
        - git checkout-index -af
        - git read-tree --reset -u HEAD
        - git ls-files -m | xargs git restore --
      no_match:
        - git restore --staged notes.txt
        - git restore src
        - git -C src restore .
        - git checkout -- src/app.py
        - git checkout merged
        - git checkout -b fix
        - git checkout -b notes.txt
        - git checkout -
        - git switch -c fix
        - git switch --force-create fix
        - git rm --cached -f notes.txt
        - git rm -rf src
    - id: git-abort
      kind: destructive
      action: delete
      reason: it throws away staged work, or conflicts that were resolved by hand
      alternative: "`git diff HEAD > work.patch` saves it first"
      match: [GIT_INDEX_FILE=.git/staged git reset --merge]
      no_match: [git reset --merge, git merge --abort, git rebase --abort, git merge unmerged]
    - id: git-clean
      kind: destructive
      action: delete
      reason: it deletes files that git does not track
      alternative: "`git stash --include-untracked` clears them away and can bring them back"
      match: [git clean -fd, git clean -xdf, git clean -fdX, git clean --force drafts, git clean -qfd,
              git -c clean.requireForce=false clean -d]
      no_match: [git clean -n, git clean -ndf, git clean -fd --dry-run, git clean -d, git clean -f, git clean -fd src,
                 git clean -fd -e drafts, git clean -fdx build node_modules]
    - id: git-stash-drop
      kind: destructive
      action: delete
      reason: it throws away stashed work
      alternative: "`git stash branch NAME` turns a stash into a branch"
      match: [git stash drop, "git stash drop -q stash@{0}", git stash clear]
      no_match: [git stash, git stash pop, git stash list, git stash push -m drop, git stash -m clear]
    - id: git-delete-branch
      kind: destructive
      action: delete
      reason: the branch has commits that no other branch or tag has
      alternative: "`git branch -d` deletes only merged work, and `git tag` can keep the rest"
      match: [git branch -D unmerged, git branch --delete --force unmerged, git branch -df merged unmerged,
              git update-ref -d refs/heads/unmerged]
      no_match: [git branch -D merged, git branch -d unmerged, git branch -D missing, git branch -m unmerged kept]
    - id: git-move-branch
      kind: destructive
      action: delete
      reason: it overwrites a branch that has commits that no other branch or tag has
      alternative: choose another name, or keep the old commits with `git tag`
      match: [git branch -f unmerged, git branch --force unmerged main, git branch -M merged unmerged, git branch -C unmerged,
              git checkout -B unmerged, git switch -C unmerged main, git update-ref refs/heads/unmerged main]
      no_match: [git branch -f merged unmerged, git branch -f new, git branch -M main, git branch -M unmerged kept,
                 git checkout -B unmerged unmerged, git checkout -B main, git update-ref refs/heads/merged unmerged]
    - id: git-expire
      kind: destructive
      action: delete
      reason: it removes git's last copy of dropped commits and stashes
      alternative: a plain `git gc` keeps them for two weeks
      match: [git reflog expire --expire=now --all, git gc --aggressive --prune=now, git prune]
      no_match: [git reflog, git gc, git gc --auto, git prune -n, git prune --expire 2.weeks.ago, git reflog expire --all]
    - id: git-filter-repo
      kind: destructive
      action: delete
      reason: it rewrites every commit and then erases the old ones
      alternative: run it on a fresh clone
      match: [git filter-repo --force --path secrets --invert-paths]
      no_match: [git filter-repo --analyze]
    - id: git-send-email
      action: message
      reason: it sends mail
      alternative: "`git format-patch` writes the mails to files"
      match: [git send-email --to list@example.invalid 0001.patch]
      no_match: [git send-email --dry-run --to list@example.invalid 0001.patch, git format-patch -1]

# Hook runners that save uncommitted edits, clear them away while they check the commit, and then bring them back.
- others: lint-staged lint-staged.js nano-staged pre-commit pre_commit prek lefthook overcommit
  restores_work: true

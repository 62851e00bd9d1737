# Settings that a session may change with no card. Any other might make something run outside, so it asks.
# Each is a glob for a key in lower case, in which a star matches dots too. With =VALUE, only that value is harmless.

git:
  [user.*, author.*, committer.*, advice.*, color.*, column.*, i18n.*, status.*, log.*, blame.*, grep.*, pretty.*,
   rerere.*, index.*, pack.*, feature.*, extensions.*, versionsort.*, commitgraph.*, splitindex.*, sparse.*,
   core.repositoryformatversion, core.bare, core.filemode, core.symlinks, core.ignorecase, core.logallrefupdates,
   core.precomposeunicode, core.sharedrepository, core.autocrlf, core.safecrlf, core.eol, core.quotepath, core.abbrev,
   core.whitespace, core.commentchar, core.compression, core.longpaths, core.preloadindex, core.untrackedcache,
   core.splitindex, core.commitgraph, core.multipackindex, core.trustctime, core.checkstat, core.sparsecheckout*,
   core.excludesfile, core.attributesfile, core.fscache, core.fsmonitor=, core.fsmonitor=true, core.fsmonitor=false,
   core.ignorestat, core.bigfilethreshold, core.editor=true, core.editor=vi, core.editor=vim, core.editor=nano,
   core.editor=code --wait, core.pager=less, checkout.workers, checkout.guess, fetch.negotiationalgorithm, diff.*.binary,
   diff.*.xfuncname, diff.indentheuristic, diff.compactionheuristic, diff.colormovedws, diff.wserrorhighlight, merge.*.name,
   merge.stat, merge.renames, notes.*, gc.*expire*, gc.writecommitgraph, http.sslverify=true, rebase.missingcommitscheck,
   rebase.abbreviatecommands, stash.show*, clean.requireforce=true, core.pager=cat, pager.*=false, init.defaultbranch, help.autocorrect,
   branch.*.remote, branch.*.pushremote, branch.*.merge, branch.*.rebase, branch.*.description, branch.*-base,
   branch.*.github-pr-*, branch.autosetup*, branch.sort, remote.*.url, remote.*.pushurl, remote.*.fetch, remote.*.mirror,
   remote.*.tagopt, remote.*.prune, remote.*.prunetags, remote.*.promisor, remote.*.partialclonefilter,
   remote.*.skipdefaultupdate, remote.*.followremotehead, remote.*-resolved, remote.pushdefault, checkout.defaultremote,
   submodule.*.url, submodule.*.branch, submodule.*.ignore, submodule.*.shallow, submodule.*active, submodule.recurse,
   submodule.fetchjobs, submodule.alternate*, submodule.*.update=checkout, submodule.*.update=rebase,
   submodule.*.update=merge, submodule.*.update=none, commit.gpgsign, commit.verbose, commit.cleanup, commit.template,
   tag.gpgsign, tag.sort, gpg.format, gpg.ssh.allowedsignersfile, format.pretty, format.signoff, pull.rebase, pull.ff,
   push.default, push.autosetupremote, push.followtags, push.recursesubmodules, fetch.prune*, fetch.parallel,
   fetch.recursesubmodules, fetch.writecommitgraph, fetch.fsckobjects, transfer.fsckobjects, receive.denynonfastforwards,
   receive.denydeletes, receive.denycurrentbranch=ignore, receive.denycurrentbranch=refuse, merge.ff, merge.log,
   merge.conflictstyle, merge.renamelimit, merge.autostash, merge.*.driver=true, rebase.autosquash, rebase.autostash,
   rebase.updaterefs, diff.algorithm, diff.renames, diff.renamelimit, diff.colormoved, diff.context, diff.submodule,
   diff.mnemonicprefix, diff.noprefix, diff.ignoresubmodules, apply.whitespace, gc.auto, gc.autodetach, maintenance.auto,
   protocol.version, http.postbuffer, http.version, http.lowspeedlimit, http.lowspeedtime, lfs.repositoryformatversion,
   lfs.*.access, lfs.*locksverify, filter.lfs.required, filter.lfs.process=git-lfs filter-process,
   filter.lfs.clean=git-lfs clean -- %f, filter.lfs.smudge=git-lfs smudge -- %f]

# What an alias may stand for. None of these has an option that names a program.
git_aliases: [add, blame, branch, checkout, commit, diff, log, reflog, reset, restore, shortlog, show, stash, status, switch, tag]

# Of Claude Code, Codex, Gemini CLI and opencode.
engines:
  [$schema, model, model.name, small_model, model_reasoning_*, model_verbosity, plan_mode_reasoning_effort, service_tier,
   personality, effortlevel, fastmode, alwaysthinkingenabled, outputstyle, language, theme, editormode, verbose,
   includecoauthoredby, attribution.*, cleanupperioddays, spinner*, showturnduration, prefersreducedmotion,
   autocompactenabled, autoupdateschannel, feedbacksurveystate.*, tui, tui.theme,
   tui.status_line, tui.terminal_title, tui.notifications, tui.notification_method, tui.alternate_screen, tui.diff_style,
   tui.keymap.*, ui.theme, ui.customthemes.*, ui.loadingphrases, ui.customwittyphrases, ui.footer.items, notice.*, keybinds.*, username,
   general.vimmode, general.previewfeatures, general.sessionretention.*, hide_agent_reasoning]

# Some engines keep commands among these, such as a status line's. So only switches and numbers are harmless.
engines_switches: [tui.*, ui.*]

# Lists that forbid things. Adding to one is harmless.
engines_may_add_to: [permissions.deny, permissions.ask, tools.exclude, disabledmcpjsonservers]

# What an engine notes down when you answer one of its own dialogs. Only its own process may.
engines_own_notes:
  [projects.*.trust_level, security.auth.selectedtype, ide.*, skipdangerousmodepermissionprompt, general.enableautoupdate*]

# Claude Code's .claude.json is its notebook, and each version adds keys. Neither commands nor the model's file tools
# reach it unasked, so there the engine's own process may change all but these.
notebook_except:
  [mcpservers.*, hooks.*, env.*, apikeyhelper, allowedtools, projects.*.mcpservers.*, projects.*.allowedtools,
   projects.*.enabledmcpjsonservers, projects.*.enableallprojectmcpservers]

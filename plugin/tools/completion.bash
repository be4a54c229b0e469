# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# Completes rowjoin's flags and their choices from its --help-all, and otherwise file names.

_rowjoin() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} command=() help verbs words

  # Bash splits --flag=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  verbs=$("$1" --help 2>/dev/null | sed -nE '/^Verbs/,/^$/s/^  ([a-z-]+) .*/\1/p')
  grep -qxF -- "${COMP_WORDS[1]}" <<<"$verbs" && command=("${COMP_WORDS[1]}")
  # A long list of choices goes on in the next line.
  help=$("$1" "${command[@]}" --help-all 2>/dev/null | sed -z 's/|\n */|/g')

  if [[ $word == -* ]]; then
    words=$(grep -oP '(^  (-\w, )?|\G(?!^) )\K--[a-z-]+' <<<"$help")
  elif [[ $flag =~ ^--(left-|right-)?([a-z-]+)$ ]]; then
    words=$(sed -nE "s/^  --${BASH_REMATCH[2]} ([a-z-]+\|[a-z|-]+).*/\1/p" <<<"$help" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")

  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$verbs" -- "$word" && compgen -f -- "$word")
  fi
}

complete -o default -F _rowjoin rowjoin

"""The names that a user cannot give to a proposition or a spec."""

import re

# The keywords of NuSMV 2.5 to 2.7 and nuXmv, and the names that the templates use.
RESERVED = re.compile(
    r"""[AEFGHOSTUVXYZ]|[AE]B?[FG]|[AE][XU]|BU|TRUE|FALSE|ASSIGN|COMPASSION|COMPID|COMPUTE|CONSTANTS
    |CONSTARRAY|CONSTRAINT|(COMP|CTL|LTL|NEXT|SIMP)WFF|(CTL|LTL|PSL|INVAR)?SPEC|M?DEFINE|FAIRNESS
    |(FROZEN|I|IN)?VAR|FUN|IN|INIT|ISA|ITYPE|Integer|JUSTICE|MAX|MIN|MIRROR|MODULE|NAME|PRED
    |PREDICATES|READ|Real|TRANS|URGENT|WRITE|Word|a?(sin|cos|tan)|abs|array|bool|boolean|case|clock
    |count|esac|exp|extend|floor|in|init|integer|ln|max|min|mod|next|of|pi|pow|process|real|resize
    |running|self|(un)?signed|sizeof|sqrt|[su]wconst|time|toint|typeof|union|word1?|xn?or
    |main|step|action|compare|allocate|allocating|rs|restart|resample_number|run_\w+""",
    re.VERBOSE,
)

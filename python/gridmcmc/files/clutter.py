"""The columns that programs add to an export, which are passed over without a notice.

The patterns are of keys: headings in lower case, without spaces, underscores, points or hyphens.
"""

import re
from collections.abc import Sequence

from gridmcmc.files.columns import heading_key

_ANYWHERE = (
    r"column1|unnamed:\d+|1|index|rt|timestamp|emailaddress|username|totalscore"
    r"|.*\[(score|feedback)\]|prolificpid|studyid|sessionid"
    r"|planned|finished|resumed|gridmcmcversion"  # as this package writes them
    r"|thereare3rooms.*"  # in Mao's survey
)
_QUALTRICS = (
    r"(start|end|recorded)date|ipaddress|progress|duration.*|response(id|set)"
    r"|recipient.*|external(data)?reference|location(l.*tude|accuracy)|distributionchannel"
    r"|userlanguage|name|.*(displayorder.*|(first|last)click|pagesubmit|clickcount)|q\d+do\d*"
)
_JSPSYCH = (
    r"trialtype|trialindex|timeelapsed|internalnodeid|pluginversion|stimulus|response|success"
    r"|timeout|failed(images|audio|video)|viewhistory|questionorder|order|refreshhz|onsetsms"
    r"|droppedframes"
)
_JATOS = r"(study|batch|component|group)(id|title|pos|resultid|memberid)|studycode|worker(id|type)"
_PSYCHOPY = (
    r".*(started|stopped|this(n|repn|trialn|index|rowt)|ran|order|rt|duration|corr|button|time)"
    r"|mouse.*|date|expname|expversion|psychopyversion|framerate|expstart|os|session|notes"
)
# A heading that shows which program saved the table, and that program's columns.
_EXPORTS = {
    "responseid|startdate": _QUALTRICS,
    "trialtype": _JSPSYCH,
    "studyresultid": _JATOS,
    "psychopyversion|.*thisn|keyresp.*": _PSYCHOPY,
}


def clutter_in(header: Sequence[str]) -> set[int]:
    keys = [heading_key(name) for name in header]
    patterns = [
        columns for mark, columns in _EXPORTS.items() if any(re.fullmatch(mark, k) for k in keys)
    ]
    clutter = re.compile("|".join([_ANYWHERE, *patterns]))
    return {position for position, key in enumerate(keys) if clutter.fullmatch(key)}


def is_one_run(header: Sequence[str]) -> bool:
    """Whether jsPsych or PsychoPy saved the table, as they do for each participant."""
    return any(re.fullmatch("trialtype|psychopyversion|.*thisn", heading_key(n)) for n in header)

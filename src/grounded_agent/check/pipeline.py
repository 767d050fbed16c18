"""The stages that each passage goes through: read it, bind it to records, judge its values."""

from grounded_agent.check.binding.binder import Binder
from grounded_agent.check.evidence import Evidence
from grounded_agent.check.judging.choices import judge_choices
from grounded_agent.check.judging.finding import Finding
from grounded_agent.check.judging.flags import Flags
from grounded_agent.check.judging.names import judge_names
from grounded_agent.check.judging.strangers import judge_strangers
from grounded_agent.check.judging.values import Values
from grounded_agent.check.language import UNKNOWN, detect
from grounded_agent.check.language.folding import WORD, fold
from grounded_agent.check.reading.passages import Passage
from grounded_agent.check.reading.sentence import Sentence

_ENOUGH_TO_TELL_A_LANGUAGE = 2000


class Pipeline:
    """For one reply. It remembers the subject and the numbers of the passages so far."""

    def __init__(self, evidence: Evidence) -> None:
        evidence.data.read()
        self._evidence = evidence
        self._binder = Binder(evidence)
        self._values = Values(evidence, self._binder)
        self._flags = Flags(evidence)
        asked = WORD.findall(fold(evidence.question[:_ENOUGH_TO_TELL_A_LANGUAGE]))
        self._language = detect(asked, UNKNOWN)

    def run(self, passage: Passage) -> tuple[Sentence, list[Finding]] | None:
        """None for a passage with no word in it."""
        if passage.form == "blank":
            self._binder.context.skip_blank()
        if not any(map(str.isalnum, passage.text[passage.body :])):
            return None
        sentence = Sentence(passage, self._language, self._evidence.today)
        self._language = sentence.language

        bound = self._binder.bind(sentence)
        findings = [*judge_names(bound), *self._values.judge(bound)]
        strangers = list(judge_strangers(bound, findings, self._evidence))
        findings += strangers
        findings += self._flags.judge(bound, findings)
        findings += judge_choices(bound, findings, self._evidence)
        self._binder.remember(bound, has_stranger=bool(strangers))
        return sentence, sorted(findings, key=lambda finding: finding.start)

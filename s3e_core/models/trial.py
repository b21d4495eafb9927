"""Whether a model translates at all, judged with no reference.

Broken weights or a wrong language token give the same nonsense here as in transformers, so no
comparison of the two finds them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import py3langid

from s3e_core.models.tags import best_tag
from s3e_core.models.translator import Translator
from s3e_core.records.draws import Decoded
from s3e_core.records.flags import Flag
from s3e_core.text.languages import Pair, language_name

_NEAR = 3  # the identifier confuses close languages, such as Croatian and Bosnian
_GAIN = 0.5  # nats a token by which a translation must prefer its own source to another

SOURCES = {  # model-written
    "en": ("The old bridge is closed today.", "My sister bought a new car last week."),
    "de": ("Die alte Brücke ist heute gesperrt.", "Meine Schwester hat ein neues Auto gekauft."),
    "fr": ("Le vieux pont est fermé aujourd'hui.", "Ma sœur a acheté une nouvelle voiture."),
    "es": ("El puente viejo está cerrado hoy.", "Mi hermana ha comprado un coche nuevo."),
    "it": ("Il vecchio ponte è chiuso oggi.", "Mia sorella ha comprato una macchina nuova."),
    "pt": ("A ponte velha está fechada hoje.", "A minha irmã comprou um carro novo."),
    "ro": ("Podul vechi este închis astăzi.", "Sora mea a cumpărat o mașină nouă."),
    "nl": ("De oude brug is vandaag gesloten.", "Mijn zus heeft een nieuwe auto gekocht."),
    "pl": ("Stary most jest dziś zamknięty.", "Moja siostra kupiła nowy samochód."),
    "cs": ("Starý most je dnes uzavřen.", "Moje sestra si koupila nové auto."),
    "et": ("Vana sild on täna suletud.", "Minu õde ostis uue auto."),
    "ru": ("Старый мост сегодня закрыт.", "Моя сестра купила новую машину."),
    "uk": ("Старий міст сьогодні зачинено.", "Моя сестра купила нову машину."),
    "ar": ("الجسر القديم مغلق اليوم.", "اشترت أختي سيارة جديدة."),
    "zh": ("那座旧桥今天关闭了。", "我姐姐上周买了一辆新车。"),
    "ja": ("古い橋は今日閉鎖されています。", "姉は先週新しい車を買いました。"),
    "ko": ("오래된 다리는 오늘 폐쇄되었습니다.", "우리 언니는 지난주에 새 차를 샀습니다."),
}


@dataclass(frozen=True, slots=True)
class Finding:
    what: str
    passed: bool
    detail: str


def judge(
    translator: Translator, pair: Pair, sources: Sequence[str], outputs: Sequence[Decoded]
) -> list[Finding]:
    whole = all(out.text and Flag.HYPOTHESIS_CUT_OFF not in out.flags for out in outputs)
    shown = "; ".join(
        f"{s!r} → {out.text[:200]!r}" for s, out in zip(sources, outputs, strict=True)
    )
    findings = [Finding("Translations end, and are not empty", whole, shown)]
    ranked = [code for code, _ in py3langid.rank(" ".join(out.text for out in outputs))]
    if known := best_tag(pair.target.split("-")[0], ranked):
        # A copy of the source is no translation, even if its language is a close one.
        is_copy = all(out.text == s for s, out in zip(sources, outputs, strict=True))
        passed = known in ranked[:_NEAR] and not is_copy
        detail = f"they look like {language_name(known if passed else ranked[0])}"
        findings.append(Finding(f"They are in {language_name(pair.target)}", passed, detail))
    if len(set(sources)) > 1:
        gain = _gain(translator, sources, [out.text for out in outputs])
        detail = f"{gain:.1f} nats a token likelier after their own source than after another"
        findings.append(Finding("They follow their sources", gain >= _GAIN, detail))
    return findings


def _gain(translator: Translator, sources: Sequence[str], texts: Sequence[str]) -> float:
    own, other = (
        translator.force(list(zip(given, texts, strict=True)))
        for given in (sources, [*sources[1:], sources[0]])
    )
    gained = sum((a.logprob or 0) - (b.logprob or 0) for a, b in zip(own, other, strict=True))
    return gained / max(sum(len(a.tokens) for a in own), 1)

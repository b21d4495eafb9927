"""How each language says no. The lists are model-written, and tried on NTREX."""

from typing import NamedTuple

import regex


class Negators(NamedTuple):
    plain: regex.Pattern  # negates, and so needs a counterpart
    idioms: regex.Pattern  # holds a plain negator, but is often rightly translated without one
    implied: regex.Pattern  # can be the counterpart, as "impossible" is of "nicht möglich"


def _negators(plain: str, idioms: str, implied: str, edge: str = r"\b") -> Negators:
    """Each argument lists patterns. In them `*` is the rest of a word, and `_` a space."""

    def either(patterns: str) -> regex.Pattern:
        joined = "|".join(patterns.split()).replace("*", r"\w*").replace("_", r"\s+")
        return regex.compile(f"{edge}(?:{joined}){edge}".replace("'", "['’]"), regex.IGNORECASE)

    return Negators(either(plain), either(idioms), either(implied))


NEGATORS = {
    "en": _negators(
        r"not \w+n't cannot never no(?=_\w) nothing nobody none neither nowhere",
        r"""not_(?:only|just|least|until|to_mention|long) or_not no_(?:doubt|matter|wonder|\d+)
        no_(?:more|less|fewer|later)_than nothing_(?:but|short|more|less) why_not
        not-for-profit not_now can't_wait cannot_wait \w+n't_(?:it|he|she|they|you|we)(?=\?)""",
        r"""no nor non* without un(?!der|it|ion|ivers|ique|iform|cle)\w{3,} \w+less* \w+-free
        free
        in(?:ab|ac|ad|app|co[mnrh]|cap|de[fcp]|dif|ef|el|eq|ev|ex|fr|hu|no|sig|suf|sec|to[l]|val|vis)*
        im(?:po[sl]|prob|prop|mo|ma|pat|part|per|prac|mu)* il(?:le|lo|li)* irre* irra*
        dis\w{3,} mis\w{2,} fail* lack* refus* den(?:y|ies|ied|ying|ial) reject* declin*
        avoid* prevent* stop* ceas* ban(?:s|ned)? forbid* prohibit* ignor* absen* only just
        but except* until till before yet still hardly barely scarcely rarely seldom little
        few less zero instead rather far_from out_of off wrong* false* bad* poor* doubt*
        anti* short_of remain* keep* kept dont doesnt didnt cant wont isnt error empty
        invalid optional offline n/a""",
    ),
    "de": _negators(
        r"""nicht nichts kein(?:e[mnrs]?|s)? nie niemals niemand* nirgend*
        keine[rs](?:lei|wegs|falls) weder""",
        r"""nicht_(?:nur|zuletzt|wahr|allein|selten) oder_nicht noch_nicht nicht_mehr
        kein_wunder nie_(?:zuvor|dagewesen*) nichts_(?:als|anderes) warum_nicht""",
        r"""nein nicht* ohne un(?!d\b|s\b|ser|ter|ion|ivers)\w{3,} \w{3,}los(?:e[mnrs]?|igkeit)?
        \w*frei(?:e[mnrs]?)? in(?:ak|ko|kom|of|dir|to|ef|sta)* ille* irre* miss* *fehl*
        mangel* *weiger* *lehn* scheiter* gescheitert* bestr[ei]* leugn* verme?id*
        verhinder* verb[oi]e?t* untersag* ignorier* kaum wenig* selten nur erst bloß
        lediglich außer* bis bevor statt anstatt anstelle egal falsch* schlecht* schwer
        *zweifel* null leer noch *hör(?:en|t)""",
    ),
    "fr": _negators(
        r"""(?<!\bne_\X{1,60})(?<!\bn'\X{1,60})(?<!(?:un|le|les|des|de|ce|premiers?|grands?)_)pas
        (?:ne\b|n')(?=\X{0,50}\b(?:pas|jamais|rien|aucune?|personne|plus|ni|guère)\b)
        aucune?""",
        r"""(?:ne_|n')(?:\S+_){1,3}pas_(?:seulement|uniquement|que|encore)
        pas_(?:seulement|mal|moins) pas_à_pas (?<=à_)pas ou_pas pourquoi_pas n'est-ce_pas
        n'importe sans_aucun (?:ne_|n')(?:\S+_){1,2}plus""",
        r"""ne n non pas ni sans jamais rien nul(?:le)? personne
        in(?!ter|form|stit|stall|vest|diqu)\w{4,} im(?:po[sl]|pr|m|pa|pu)* ill[éi]* irr*
        dés\w{3,} mé(?:con|fi)* mal* mauvais* manqu* refus* rejet* ni(?:é|e|er) démen* évit*
        empêch* interdi* ignor* absen* éch[eo][cu]* cess* arrêt* seul* uniquement peu peine
        rare* moins sauf hors lieu plutôt loin avant jusqu encore toujours défense différen*
        faux fausse* tort dout* zéro erreur vide défaut faute""",
    ),
    "es": _negators(
        r"no nunca jamás nada nadie ning[uú]n[oa]? tampoco",
        r"""no_(?:cabe|s[oó]lo|solamente|obstante|más|menos|fue_hasta|es_más) o_no ya_no
        por_qué_no (?:aún|todavía)_no hasta_que_no nada_más más_que_nunca""",
        r"""ni sin in(?!ter|form|stit|stal|vest|clu|dic)\w{4,} im(?:pos|pr|pa|pu|pe)* ile*
        il[ií]* irr* des(?!de|pu|arr|cri|tin)\w{4,} mal* falt* carec* nega* neg[óo] nieg*
        rechaz* evit* imp[ie]d* prohib* prohíb* ignor* ausen* fall* fracas* dej* s[oó]lo
        solamente únic* poc[oa]s? apenas rara menos salvo excepto fuera lugar vez lejos
        antes hasta aún todavía sigu* fals* dud* cero err* equivoc* vací[oa] igual""",
    ),
    "ro": _negators(
        r"nu n(?=-\w) niciodată nimic nimeni nici(?:un|o|unul|una|unui|unei) nicăieri",
        r"nu_(?:numai|doar|demult) sau_nu de_ce_nu nu_(?:\S+_){1,4}decât încă_nu nu_mai",
        r"""nici fără ne(?!go|ces|w)\w{4,} non* in(?!ter|form|stit|stal|vest|clu|dic)\w{4,}
        im(?:pos|pr|pa|pu|or)* ile* ire* dez\w{3,} lips* refuz* resping* respins* neg[aă]*
        evit* împiedic* interzi* ignor* absen* e[șş]u* e[șş]ec* încet* opr* doar numai abia
        pu[țţ]in* rar* decât excep* afar[aă] loc departe înainte până încă fals* gre[șş]*
        prost rău îndoi* zero eroare""",
    ),
    "et": _negators(
        r"ei pole pol[ne]\w+ mitte ^ära ärge ärgu ärme",
        r"""mitte_(?:ainult|üksnes) (?:ei|pole)_(?:\S+_){0,3}(?:ainult|üksnes|enam|veel)
        või_mitte miks_mitte""",
        r"""ära ega ilma mitte* eba* \w+mat[au]* \w{3,}tu(?:[dlks]|lt|ks|st|te|id|sse)? \w{4,}ta
        \w*vaba* puud* keel[duta]* eita* välti* takista* eira* lõpeta* lakka* loobu* nurju*
        ainult vaid üksnes alles vaevalt vähe* harva välja asemel enne kuni veel vale* halb*
        halv* kahtl* null viga tühi""",
    ),
    "ar": _negators(
        r"[وف]?(?:لا|لم|لن|ليس|ليست|ليسوا|لست|لسنا)",
        r"[وف]?لا_(?:بد|سيما|شك|[يت]زال|[يت]قل) [وف]?لم_[يت]عد [أا][مو]_لا [وف]?ليس_فقط",
        r"""[وفبل]?(?:ال)?(?:غير|عدم|دون|بلا|ما|ألا|إلا|لئلا|كلا|أبد|قط|عديم|مستحيل|فقط|سوى|حتى|قبل|بدل|قليل|نادر|خطأ)\w{0,2}
        *(?:رفض|فشل|نفى|نفي|منع|حظر|عجز|تجنب|توقف|فتقر|تجاهل|غياب|تعذر|مجهول|نكر|ممنوع)*
        اللا*""",
    ),
    "zh": _negators(
        r"不 没 沒 并非 並非 无法 無法 未能 从未 從未 并未 並未 勿",
        r"""不[仅僅但过過断斷同少久错錯管论論然如幸安满滿已止禁得光只足良当當利法明列丹动動懈惜免乏妨时時一快公平]
        (\w)[不没沒]\1 [对對]不起 了不起 差不多 不可[思避或] [要若]不 [沉淹埋出吞][没沒]
        [没沒][收错錯] 得不 [忍禁]不住 毫不 之不 那不勒""",
        r"[无無未非别別莫否免禁拒缺失难難少仅僅只才停止防避错錯误誤差零反除] 之前 直到 仍",
        edge="",
    ),
}
NEGATORS["zh-Hant"] = NEGATORS["zh"]

"""Japanese."""

from grounded_agent.check.languages.language import (
    Calendar,
    Cue,
    Language,
    Numerals,
    RelationWords,
    counted,
)

_CUES = {
    Cue.AND: "および または",
    Cue.BUT: "ですが ますが ただし しかし 一方 ので",
    Cue.NOT: "ません ではなく",
    Cue.IF: "場合 もし でしたら",
    Cue.CAN: "ください できます",
    Cue.QUOTE: "ご希望 ご予算 ご指定",
    Cue.YES: "はい",
    Cue.COPULA: "は",
    Cue.PAST: "以前 元の から でした キャンセル",
    Cue.CHANGE: "変更",
    Cue.NOW: "現在",
    Cue.COURTESY: "ありがとう",
    Cue.PRONOUN: "こちら それ この その",
    Cue.OTHER: "他 別の 最も 一番",
    Cue.ALL: "どちらも すべて",
    Cue.RESPECTIVELY: "それぞれ",
    Cue.ABOUT: "約 およそ ほぼ",
    Cue.BELOW: "最大",
    Cue.ABOVE: "最低",
    Cue.AT_MOST: "以下 以内 未満 まで",
    Cue.AT_LEAST: "以上 以降",
    Cue.RANGE: "から",
    Cue.UNTIL: "まで",
    Cue.ENDING: "末尾 下4桁",
    Cue.NUMBERED: "第 ステップ",
    Cue.DOWN: "減 マイナス",
    Cue.SUM: "合計 総額 合わせて 計 込み",
    Cue.DIFFERENCE: "差 安 高く 残 あと 追加 お得 割引 返金 増 減 より",
    Cue.MORE: "増 高く",
    Cue.LESS: "減 安",
    Cue.PRODUCT: "あたり につき 各 倍 分で",
    Cue.MEAN: "平均",
    Cue.NEXT_DAY: "翌日 翌朝",
    Cue.NIGHTS: "泊",
    Cue.FOUND: "見つかり",
    Cue.IN_STOCK: "在庫あり",
    Cue.SOLD_OUT: "在庫切れ 売り切れ",
}

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            最も低い 一番低い 最も少ない 一番少ない | 低い 低く 少ない 少なく | 高い
            高く 多い 多く | 最も高い 一番高い 最も多い 一番多い
        """,
        "size": "最も小さい 一番小さい | 小さい | 大きい | 最も大きい 一番大きい",
        "price": "最も安い 一番安い 最安 最安値 | 安い 安く | 高価 | 最も高価 一番高価",
        "length": "最も短い 一番短い 最短 | 短い | 長い | 最も長い 一番長い 最長",
        "speed": "| | 速い | 最も速い 一番速い 最速",
        "distance": "最も近い 一番近い 最寄り | 近い | 遠い | 最も遠い 一番遠い",
        "weight": "最も軽い 一番軽い | 軽い | 重い | 最も重い 一番重い",
        "area": "最も狭い 一番狭い | 狭い | 広い | 最も広い 一番広い",
        "time": "最も早い 一番早い | 早い 早く | | 最新",
        "turn": "次の 次回 | | | 最後の 前回",
    },
    roles={
        "rise": "上がり 上がっ 上昇 増え 増加 値上がり",
        "fall": "下がり 下がっ 下落 減り 減っ 減少 値下がり",
        "than": "より",
        "to": "から",
        "past": "先月 昨年 去年 先週 前月 前年 以前",
        "steadily": "毎月 毎年",
        "rest": "他の ほかの",
        "all": "すべて 全て",
        "both": "どちらも 両方",
        "only": "だけ のみ 唯一",
        "absent": "はありません がありません はございません",
        "unfound": "見つかりません",
        "narrow": "番目 以外 次に 平均 直行 あたり のうち 条件",
        "back": "帰り 復路",
        "things": "もの",
        "filler": "の は が を に で も です ます した ました ご お 現在",
    },
    is_head_last=True,
)

JAPANESE = Language(
    code="ja",
    letters="\u3040-\u30ff",
    decimal_mark=".",
    is_day_first=False,
    is_unspaced=True,
    apologies="訂正",
    cues=_CUES,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("零 一 二 三 四 五 六 七 八 九 十")
        | {"百": 100, "千": 1000, "万": 10**4, "億": 10**8},
        scales={10**3: "千", 10**4: "万", 10**8: "億"},
    ),
    calendar=Calendar(
        weekdays="""
            月曜日/月曜/(月) 火曜日/火曜/(火) 水曜日/水曜/(水) 木曜日/木曜/(木) 金曜日/金曜/(金)
            土曜日/土曜/(土) 日曜日/日曜/(日)
        """,
        days_from_today={-2: "一昨日", -1: "昨日", 0: "今日 本日", 1: "明日", 2: "明後日"},
        this="今週の 今週",
        next="来週の 来週 次の",
        last="先週の 先週",
        marks="年 月 日",
        morning="午前 朝",
        evening="午後 夜 夕方",
        clock="時",
        minutes_after_hour={30: "半"},
    ),
    units={"JPY": "円", "USD CAD AUD": "ドル", "duration-day": "日間", "degree": "度"},
    not_units="年",
    synonyms={"price": "価格 料金 値段", "rating": "評価", "total": "合計", "balance": "残高"},
    keys={"money": "価格 料金 金額 残高", "score": "評価", "name": "名前 名称", "id": "電話 番号"},
)

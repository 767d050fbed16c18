"""Chinese."""

from grounded_agent.check.languages.language import Calendar, Cue, Language, Numerals, counted

_CUES = {
    Cue.AND: "和 或 以及 还有",
    Cue.BUT: "但是 但 不过 而 所以 因为",
    Cue.NOT: "不是 没有 没 未 无法 不能",
    Cue.IF: "如果 若 是否 假如 请确认",
    Cue.CAN: "可以 可能 需要 请",
    Cue.QUOTE: "您说 你说 预算 要求 您提到 想要",
    Cue.YES: "是的 对的 没错",
    Cue.COPULA: "是 为",
    Cue.PAST: "原来 原 之前 此前 以前 从 取消",
    Cue.CHANGE: "改 更新",
    Cue.NOW: "现在 目前 当前",
    Cue.COURTESY: "谢谢 感谢 帮",
    Cue.PRONOUN: "它 这 该 他",
    Cue.OTHER: "另 其他 其它 别的 最",
    Cue.UNLIKE: "比 不同于",
    Cue.ALL: "都",
    Cue.RESPECTIVELY: "分别",
    Cue.ABOUT: "约 大约 大概 将近 接近",
    Cue.BELOW: "不到 低于 少于 不超过 最多",
    Cue.ABOVE: "超过 高于 多于 至少",
    Cue.AT_MOST: "以下 以内 之内 之前",
    Cue.AT_LEAST: "以上 之后 多",
    Cue.RANGE: "到 至",
    Cue.UNTIL: "前 截止",
    Cue.ENDING: "尾号",
    Cue.NUMBERED: "第 方案 步骤",
    Cue.DOWN: "下降 减少 欠 亏 零下",
    Cue.SUM: "共 合计 总 一起 加上",
    Cue.DIFFERENCE: "差 便宜 贵 省 剩 余 多 少 还需 退 优惠 增加 减少 比 重了 轻了 高了 低了",
    Cue.MORE: "增 涨 贵",
    Cue.LESS: "减 降 便宜",
    Cue.PRODUCT: "每 倍 单价",
    Cue.MEAN: "平均",
    Cue.NEXT_DAY: "次日 第二天",
    Cue.NIGHTS: "晚",
    Cue.FOUND: "找到 共有",
    Cue.IN_STOCK: "有货 有现货",
    Cue.SOLD_OUT: "缺货 售罄",
}

CHINESE = Language(
    code="zh",
    letters="\u4e00-\u9fff",
    decimal_mark=".",
    is_day_first=False,
    is_unspaced=True,
    apologies="更正",
    cues=_CUES,
    numerals=Numerals(
        cardinals=counted("零 一 二/两 三 四 五 六 七 八 九 十")
        | {"百": 100, "千": 1000, "万": 10**4, "亿": 10**8},
        scales={10**3: "千", 10**4: "万 萬", 10**8: "亿 億"},
    ),
    calendar=Calendar(
        weekdays="""
            星期一/周一 星期二/周二 星期三/周三 星期四/周四 星期五/周五 星期六/周六
            星期日/星期天/周日
        """,
        days_from_today={-2: "前天", -1: "昨天", 0: "今天 今晚", 1: "明天", 2: "后天"},
        this="本 这",
        next="下",
        last="上",
        marks="年 月 日/号",
        morning="上午 早上 凌晨",
        evening="下午 晚上 傍晚",
        clock="点 时 點",
        minutes_after_hour={30: "半"},
    ),
    units={
        "CNY": "元 块 块钱 人民币",
        "duration-hour": "个小时",
        "mass-kilogram": "公斤",
        "degree": "度",
    },
    not_units="年 分 周 节 克拉",
    synonyms={"price": "价格 费用 售价", "rating": "评分", "total": "合计", "balance": "余额"},
    keys={
        "money": "价格 金额 费用 消费 余额 票价",
        "score": "评分",
        "name": "名称 名字 标题",
        "id": "电话 编号",
    },
)

"""English."""

from grounded_agent.check.language.vocabulary import Cue, Language, counted

_CUES = {
    Cue.FUNCTION: """
        a about above after again all also am an and any are as at be because been before being
        below between both but by can could d did do does down during each either for from had has
        have he her here hers him his how i if in into is it its just ll m may me might more most
        must my no nor not now of off on once only or other our out over per please re s shall she
        should so some such t than that the their them then there these they this those through to
        too under until up us ve very via was we were what when where whether which while who whom
        whose why will with within without would yes you your yours
    """,
    Cue.JOIN: "and or than versus vs instead_of rather_than compared unlike plus then",
    Cue.CONTRAST: "but while whereas however though although except so because since",
    Cue.TOWARD: "to into",
    Cue.VERSUS: "vs versus against compared",
    Cue.CHANGE: "change changed update updated switch switched move moved exchange upgrade",
    Cue.YES: "yes correct right indeed exactly",
    Cue.COPULA: "is are was were been s re remains remain now currently still already",
    Cue.NOT: """
        no not nothing never none neither nor without non cannot can_t won_t isn aren wasn weren don
        doesn didn hasn haven hadn couldn wouldn unable lack lacks lacking absence unavailable false
        instead_of rather_than
    """,
    Cue.UNSURE: """
        if as_soon_as whether unless before_it before_they once when until would could might should
        let_me_know unknown unclear unsure details_about details_on information specified specify
        mentioned listed indicate can_t_tell not_sure to_be will_be can_be may_be must_be ll_be
        to_check confirm in_case provide want wish
    """,
    Cue.THEIRS: """
        you_said you_mentioned you_asked you_wanted you_requested you_gave you_provided you_entered
        you_want you_wish you_need you_d_like you_would_like you_prefer you_are_looking
        you_re_looking requested budget limit your_request confirm
    """,
    Cue.SAME: "it its they their them this these that he she his her which both",
    Cue.OTHER: """
        other others another alternative alternatives alternatively else also otherwise instead next
        second third last rest all every everything overall cheaper cheapest pricier priciest most
        least lowest highest earliest latest earlier later larger largest smaller smallest best
        better options new replacement original previous
    """,
    Cue.TIME_OF_DAY: "morning afternoon evening night",
    Cue.SPEAKER: "i we",
    Cue.IN_TURN: "respectively",
    Cue.ALL: "all both each",
    Cue.REQUEST: """
        format formats form provide give enter send tell share type look looks need a_date a_time
        an_id a_number a_code an_address
    """,
    Cue.COURTESY: "help assist thank thanks contacting choosing welcome else as_of today_s",
    Cue.ABOUT: """
        about around approximately approx roughly nearly almost some circa close_to near just_over
        just_under rounded estimated
    """,
    Cue.BELOW: """
        under below less_than fewer_than cheaper_than lower_than up_to at_most within no_more_than
        not_more_than before earlier_than by
    """,
    Cue.ABOVE: """
        over above more_than greater_than higher_than at_least no_less_than exceeds exceeding after
        later_than
    """,
    Cue.RANGE: "to and through or until",
    Cue.SCALE: "out_of",
    Cue.ENDING: "ending ends ending_in ending_with ends_in ends_with digits",
    Cue.FORMAT: "such_as like e_g for_example for_instance example format",
    Cue.NUMBERED: "option step choice alternative part leg segment day question tip point",
    Cue.DOWN: """
        down fell fall drop dropped decrease decreased decline declined loss lost below negative
        overdrawn owe owed owing debt deficit less lower behind west south
    """,
    Cue.SUM: """
        total totals totaling totalling subtotal sum altogether together combined overall in_all
        come_to comes_to coming_to add_up adds_up plus including both net bringing brings
    """,
    Cue.DIFFERENCE: """
        difference differ cheaper dearer more less fewer higher lower longer shorter heavier lighter
        extra additional save saves saving savings refund refunded back remaining remainder remains
        rest left leaves leaving increase increased decrease decreased rise rose drop dropped fell
        than behind ahead change gap margin minus net off short owe due discount after charged
    """,
    Cue.PRODUCT: "each per times apiece every for_all for_both twice double half",
    Cue.PERIOD: "week weekly month monthly mo year yearly annual annually",
    Cue.MEAN: "average averages averaging mean",
    Cue.NEXT_DAY: "next_day day_after day_later following_day overnight",
    Cue.FOUND: "found find located there_are there_is returned",
    Cue.OF_THEM: "are have of_them of_these of_your of_which",
    Cue.AMONG: "of among than the these those our",
    Cue.EXAMPLE: "including like such_as starting_with",
    Cue.RESULTS: """
        result results match matches item items option options entry entries record records
        suggestions choices
    """,
    Cue.TALK: """
        things ways options steps questions reasons points choices possibilities alternatives
        details pieces parts requests changes actions conditions
    """,
    Cue.EXTRA: """
        shipping_for delivery_for postage_for deposit_for tax_on tax_for discount_on discount_for
    """,
    Cue.IN_STOCK: "in_stock available",
    Cue.SOLD_OUT: "out_of_stock sold_out unavailable",
}

# What assistants put in labels and headings, or at the start of a sentence.
_EVERYDAY = """
    absolutely account action add address advice age agent alright always amount answer anything
    apologies apply area arrive ask assistant available away bad balance base basic benefit bill
    book bottom breakdown brief business buy call cancel card care case cash category charge check
    choose city class click close code color colour come complete contact cost count country cover
    credit current customer daily data date dear debit default deliver depart detail direct done
    early easy economy eligible email end enjoy error even event everyone example extra fare fast
    feature fee feel few final fine first flight follow free full further general get gift give
    glad go good goodbye got grand great guest happy height hello hey hi high history home hope
    hour however id important inbound include info issue keep key kind know label large late leave
    length let level life like line link list local long look low mail main make many match max
    maximum maybe medium member message method min minimum model money month monthly much name need
    never news nice night nonstop note nothing notice number offer oh ok okay old one online open
    order outbound overview own page paid pay people perfect perhaps period person phone pick place
    plan policy price primary pro pros con cons problem process product profile purchase quick range
    rate ready real reason receipt recent reference regard regular reply report request return
    review right room round route rule safe sale same say schedule score search seat see select
    send service set several ship shop show side simple single size small sorry source special
    standard star start state status stay stock stop store style subject summary support sure
    take tax team tell term test text ticket time timeline tip title today top track transfer
    travel trip try two type understood unit update upgrade use user value verdict view visit wait
    way weather web website week weekend weight well width work year yeah
"""

# These read like names or ids, and replies in every language have them.
COMMON_ABBREVIATIONS = frozenset(
    """
    2fa 3d ai am api asap atm b2b bic co2 covid19 cpu csv cvc cvv diy dob dr eta etd eu faq fi gps
    hd iban id ids internet iva json lcd led mme mr mrs ms mwst na ok pc pdf pin pm prof ps qr ram
    rsvp sim sku sms sr sra tbd tv tva tvs uk url us usa usb vat vip wi wifi
    """.split()  # noqa: SIM905
)

ENGLISH = Language(
    "en",
    cues=_CUES,
    numbers=counted("zero one two three four five six seven eight nine ten eleven twelve")
    | counted("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
    | counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
    | {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9},
    ordinals=counted("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
    | counted("eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth", 11)
    | {"eighteenth": 18, "nineteenth": 19, "twentieth": 20, "thirtieth": 30},
    number_joint="and",
    decimal_word="point",
    everyday=_EVERYDAY,
)

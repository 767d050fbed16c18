"""English. It is also the second choice in any other language, since most data is in English."""

from grounded_agent.check.languages.language import (
    ActionWords,
    Calendar,
    Cue,
    Language,
    Numerals,
    RelationWords,
    counted,
)

_CUES = {
    Cue.AND: "and or than versus vs instead_of rather_than compared unlike plus then",
    Cue.BUT: "but while whereas however though although except so because since",
    Cue.NOT: """
        no not nothing never none neither nor without non cannot can_t won_t isn_t aren_t wasn_t
        weren_t don_t doesn_t didn_t hasn_t haven_t hadn_t couldn_t wouldn_t unable lack lacks
        lacking absence unavailable false instead_of rather_than
    """,
    Cue.IF: """
        if as_soon_as whether unless before_it before_they once when until in_case let_me_know
        unknown unclear unsure can_t_tell not_sure to_check please_confirm to_confirm you_confirm
        details_about details_on information_about information_on no_information not_specified
        not_mentioned not_listed assuming suppose
    """,
    Cue.CAN: """
        can could would might may should must to_be will_be ll_be need needs want wish please
        make_sure
    """,
    Cue.QUOTE: """
        you_said you_mentioned you_asked you_wanted you_requested you_gave you_provided you_entered
        you_want you_wish you_need you_d_like you_would_like you_prefer you_are_looking
        you_re_looking your_requested as_requested budget your_request you_stated you_reported
        you_indicated you_specified you_described you_expected i_understand you_told
    """,
    Cue.YES: "yes that_s_correct that_s_right that_is_correct indeed i_can_confirm",
    Cue.COPULA: "is are was were been s re remains remain now currently still already",
    Cue.DISABLED: "off disabled inactive",
    Cue.PAST: """
        was were had been previous previously before earlier formerly former original originally old
        prior initial initially used_to cancelled canceled removed reduced increased dropped
        rose fell refund refunded went down_from up_from changed_from moved_from
    """,
    Cue.CHANGE: """
        instead change changed changes changing update updated updating switch switched move moved
        exchange exchanged upgrade upgraded downgrade downgraded replace replaced replacing
        reschedule rescheduled modify modified
    """,
    Cue.NOW: "now currently current still at_present",
    Cue.COURTESY: "help assist thank thanks contacting choosing welcome else as_of today_s",
    Cue.THE: "the your our",
    Cue.A: "a an with",
    Cue.PRONOUN: "it its they their them this these that he she his her which both",
    Cue.OTHER: """
        other others another alternative alternatives alternatively else also otherwise instead next
        second third last rest all every everything overall cheaper cheapest pricier priciest most
        least lowest highest earliest latest earlier later larger largest smaller smallest best
        better options new replacement original previous
    """,
    Cue.UNLIKE: "unlike instead_of rather_than compared_to compared_with than besides apart_from",
    Cue.VERSUS: "vs versus against compared",
    Cue.TOWARD: "to into",
    Cue.ALL: "all both each",
    Cue.RESPECTIVELY: "respectively",
    Cue.OFFER: """
        recommend recommending suggest suggestion try how_about what_about found there_is there_s
        there_are we_have i_have we_offer called named titled consider check_out you_like you_enjoy
        interested_in think_of feel_about might_like
    """,
    Cue.TIME_OF_DAY: "morning afternoon evening night",
    Cue.ABOUT: """
        about around approximately approx roughly nearly almost some circa close_to near just_over
        just_under a_little_over a_little_under a_bit_over a_bit_under rounded estimated
    """,
    Cue.BELOW: """
        under below less_than fewer_than cheaper_than lower_than up_to at_most within no_more_than
        not_more_than before earlier_than by
    """,
    Cue.UP_TO: "up_to",
    Cue.ABOVE: """
        over above more_than greater_than higher_than at_least no_less_than exceeds exceeding after
        later_than
    """,
    Cue.AT_MOST: "or_less or_fewer or_under or_below or_earlier",
    Cue.AT_LEAST: "or_more or_higher or_above or_later and_up",
    Cue.RANGE: "to and through or until",
    Cue.AROUND: "along around across throughout beyond",
    Cue.UNTIL: "until till through by before deadline expires",
    Cue.OUT_OF: "out_of",
    Cue.ENDING: "ending ends ending_in ending_with ends_in ends_with digits",
    Cue.EXAMPLE: "such_as like e_g for_example for_instance example format",
    Cue.REQUEST: """
        format formats form provide give enter send tell share type look looks need a_date a_time
        an_id a_number a_code an_address confirm specify know
    """,
    Cue.NUMBERED: "option step choice alternative part leg segment day line question tip point",
    Cue.DOWN: """
        down fell fall drop dropped decrease decreased decline declined loss lost below negative
        overdrawn owe owed owing debt deficit less lower behind west south credit
    """,
    Cue.SEARCH: "search searched searching looked checked filtered matching results between",
    Cue.SUM: """
        total totals totaling totalling totaled totalled subtotal sum altogether together combined
        overall in_all come_to comes_to came_to coming_to add_up adds_up added_up plus including
        both net bringing brings bring across spent so_far cumulative makes making
    """,
    Cue.DIFFERENCE: """
        difference differ cheaper dearer more less fewer higher lower longer shorter heavier lighter
        faster slower extra additional another save saves saved saving savings refund refunded back
        remaining remainder remains remain rest left leaves leaving leave increase increased
        decrease decreased rise rose grew grown gain drop dropped fell than behind ahead change gap
        margin minus net off short shy owe due discount after charged up down away_from to_go
        outstanding spare unused the_other loss lost gained reduction cut
    """,
    Cue.THAN: "than",
    Cue.MORE: """
        more higher dearer pricier up increase increased rise rose grew grown growth gain gained
        jump jumped above
    """,
    Cue.LESS: """
        less fewer lower cheaper down decrease decreased drop dropped fell decline declined off save
        saves saving discount below loss
    """,
    Cue.PRODUCT: """
        each per times apiece every for_all for_both twice double half works_out a_head a_night
        a_day a_person
    """,
    Cue.PERIOD: "week weekly month monthly mo year yearly annual annually",
    Cue.MEAN: "average averages averaged averaging mean",
    Cue.NEXT_DAY: "next_day day_after day_later following_day overnight",
    Cue.NIGHTS: "night nights",
    Cue.FOUND: """
        found find located there_are there_is there_were returned you_have you_ve_got
        you_currently_have you_made you_had
    """,
    Cue.SOME: """
        here_are here_is here_s top first last latest recent next other another more showing best
    """,
    Cue.OF_THEM: "are have of_them of_these of_those of_your of_the of_which",
    Cue.AMONG: "of among than",
    Cue.RESULTS: """
        result results match matches item items option options entry entries record records
        suggestions choices
    """,
    Cue.TALK: """
        things ways options steps questions reasons points choices possibilities alternatives
        details pieces parts requests changes actions conditions issues problems tasks notes tips
    """,
    Cue.IN_STOCK: "in_stock available",
    Cue.SOLD_OUT: "out_of_stock sold_out unavailable",
}

_SYNONYMS = {
    "price": "cost costs priced",
    "rating": "star stars",
    "stock": "inventory",
    "departure": "leave leaves leaving",
    "arrival": "land lands landing",
    "weight": "weigh weighs weighing",
    "end": "expire expires expiry expiration",
    "start": "begin begins",
    "max": "maximum high highs",
    "min": "minimum low lows",
    "temp": "temperature temperatures",
    "pay": "paid payment payments",
    "remaining": "left",
    "quantity": "qty",
}

_KEYS = {
    "cited": "id number no n index ref reference citation source passage doc document chunk",
    "id": "id ids zip postcode phone sku ref reference",
    "year": "year",
    "month": "month",
    "count": "count number num qty quantity",
    "money": """
        price prices cost costs amount subtotal fare fares fee fees rent balance charge refund
        salary revenue
    """,
    "score": "rating ratings stars score",
    "stock": "stock inventory seats reviews",
    "total": "total",
    "size": "count size results items hits records rows elements entries matches",
    "name": "name title",
    # What a record with no name may be called by, and the things that are known by a number.
    "subject": "product item city place location hotel plan account card label category",
    "party": "merchant payee counterparty summary subject",  # these say more than an id
    "numbered": """
        order booking reservation invoice ticket flight train account card payment transaction
        transfer refund shipment parcel claim case policy room appointment
    """,
    "returns": "track cancel refresh update",  # as a look-up does, such a tool gives its object
    "serial": "id ids number no nr num code name",  # these do not say what is numbered
    "moment": "at time date timestamp created updated expires start end due",
    "unit": "currency ccy unit units uom",
    "minor": "cents cent minor pence ct smallest",
    "micro": "micros millionths",
    "exponent": "exponent decimals scale precision fraction",
    "zone": "timezone tz utc gmt",
    "duration": "duration time delay wait length runtime",
    "clock": "time start begin end open close",
    "speed": "speed wind",
    "basis": "bps basis",
    "per": "per",
    "balance": "balance",
    "cap": "max maximum limit cap quota allowance",
    "error": "error errors exception",
    "failure": """
        error exception failed invalid unknown not_found no_such nothing no_results no_match sorry
    """,
    "none": "no",
    "true": "true yes",
    "false": "false no",
    "null": "none null nan",
    "left": "remaining left inventory",
    "availability": "stock available availability",
    # These only make a name a flag: `pets_allowed` is about pets.
    "flag": "allowed enabled included required available offered flag number count",
    # Alone, these are too common to be about a flag.
    "vague": "lot status error success ok more next open valid note notes data result message done",
    # These say what kind a value is, and so cannot tell two fields of that kind apart.
    "generic": "price amount value time date number count day",
    # The columns that "cheapest", "longest" and the like may speak of.
    "price": "price prices cost costs fare fares rate rent premium total amount",
    "extent": "size capacity area volume population storage",
    "distance": "distance",
    "weight": "weight mass",
    "area": "area size sqm sqft",
    "warmth": "temp temperature high low",
    "pace": "speed mbps throughput",
    # The two ends of a way or a change.
    "origin": "from origin source departure depart departs dep start starts pickup sender",
    "destination": "to destination dest target arrival arrive arrives arr end ends dropoff new",
    "older": "old previous prev prior last before original former yesterday",
    "newer": "new now current this after today",
    "period": "day week month quarter year period",
    "change": "change delta growth",
    "rank": "rank ranking position place pace priority",  # whose highest may be the lowest number
    # The values of a row that does not count among its like.
    "void": """
        cancelled canceled unavailable sold full closed failed declined rejected expired inactive
        discontinued refunded reversed draft total booked
    """,
    # A list goes on past the rows that it shows.
    "pages": "pages",
    "continues": "more next cursor truncated continuation",
    "paging": "has is page token url link cursor pagination meta paging links info results",
    "order": "sort order orderby",
    # An error that says that there is nothing, and not that the look-up broke.
    "empty": "found exist exists empty no none 404",
    "reads": """
        get list search find look lookup query fetch read check show view retrieve browse select
        calculate
    """,
}

_RELATIONS = RelationWords(
    degrees={
        "amount": """
            lowest least fewest weakest | lower less fewer | higher more greater | highest most
            greatest strongest busiest peaked peaks top_performer best_performer best_performing
            best_seller best_selling bestseller top_seller top_selling
        """,
        "merit": "worst | | | best",
        "size": "smallest | smaller | larger bigger | largest biggest",
        "price": """
            cheapest least_expensive most_affordable best_price lowest_priced lowest_cost
            prices_start_at prices_start_from fares_start_at rates_start_at | cheaper less_expensive
            more_affordable | dearer pricier costlier more_expensive | dearest priciest costliest
            most_expensive highest_priced
        """,
        "rating": """
            lowest_rated worst_rated | lower_rated worse_rated worse | higher_rated better_rated
            rated_better | highest_rated
            best_rated top_rated best_rating best_reviewed
        """,
        "length": "shortest | shorter | longer | longest",
        "speed": "slowest | slower | faster quicker | fastest quickest",
        "distance": "nearest closest | nearer closer | farther further_away | farthest furthest",
        "weight": "lightest | lighter | heavier | heaviest",
        "area": "| | roomier more_spacious | roomiest most_spacious",
        "warmth": "coldest coolest | colder cooler | warmer hotter | warmest hottest",
        "time": """
            earliest soonest oldest | earlier sooner early | later late | latest newest most_recent
            most_recently
        """,
        "turn": "next | | | last final",
    },
    roles={
        "rise": """
            rose risen rising increased increasing grew grown growing climbed jumped went_up gone_up
            going_up up_from
        """,
        "fall": """
            fell fallen falling decreased decreasing dropped dropping shrank shrunk shrinking
            came_down come_down went_down gone_down going_down down_from
        """,
        "up": "up increase increases rise rises raise raises raised jump gain gained",
        "down": """
            down decrease decreases drop drops fall falls cut cuts reduce reduces reduced reduction
            lowers lowered
        """,
        "above": "above over exceed exceeds exceeded exceeding beyond",
        "below": "below under within inside short_of shy_of",
        "before": "before ahead_of",
        "after": "after behind",
        "than": "than compared_to compared_with",
        "versus": "on over against versus vs compared_to compared_with",
        "by": "by",
        "at": "at",
        "become": "become became got gotten",
        "any": "any_of_them any_of_these any_of_those any_of_your",
        "since": "from",
        "to": "to until till",
        "past": """
            last_week last_month last_year last_quarter last_time previous previously prior
            a_year_ago used_to
        """,
        "steadily": """
            every_day every_week every_month every_quarter every_year each_week each_month each_year
        """,
        "rest": "the_other the_others the_rest any_other all_other",
        "all": "all every all_of_them all_of_these all_of_those",
        "both": "both both_of_them both_of_these both_of_those",
        "none": "none neither none_of_them none_of_these none_of_those neither_of_them",
        "only": "only",
        "absent": """
            there_is_no there_s_no there_are_no there_were_no there_aren_t_any there_isn_t_any
            there_are_currently_no you_have_no you_currently_have_no you_don_t_have_any
            you_do_not_have_any no
        """,
        "unfound": """
            found_no see_no don_t_see_any don_t_see_a don_t_see_an do_not_see_any couldn_t_find_any
            could_not_find_any didn_t_find_any did_not_find_any can_t_find_any
        """,
        "narrow": """
            second third fourth fifth 2_nd 3_rd other others another alternative remaining except
            apart aside besides excluding without nonstop non_stop direct morning afternoon evening
            weekend upgrade downgrade
        """,
        "back": """
            back return returning reverse reversed revert reverted inbound closed will ll off range
            ranges
        """,
        "has": "has have had offers offer gets got shows include includes",
        "own": "your my",
        "things": """
            option options one ones thing things item items result results entry entries record
            records choice payment payments transaction transactions
        """,
        "filler": """
            actually currently now right_now still also well far by_far clearly slightly much
            comfortably bit little good_news moment at_the_moment on_file so_far unfortunately sorry
            recorded listed reported registered showing on_record makes making with one_with
            since_that since_it
        """,
        "idiom": """
            at_least at_most up_to at_the_latest at_the_earliest no_longer next_to not_only most_of
            best_value most_likely all_set in_all at_all all_day after_all rain_fell snow_fell
            rain_is_falling snow_is_falling rain_falling
        """,
        "qualify": """
            one_of some_of including per each average combined together overall after before
            since until within between new more further additional almost nearly usually such
            matching suitable eligible possible else so therefore
        """,
        "grades": "most least",
        "loose": """
            over under within inside beyond early late behind ahead_of prices_start_at
            prices_start_from fares_start_at rates_start_at
        """,
        "among": "among",
        "shown": "of_those of_these of_them among_these among_those among_them",
        "bound": """
            limit cap threshold budget target goal quota allowance minimum maximum average included
            allowed
        """,
        "inverse": "save saves saved saving savings",
    },
)

_ABLE = "i_was_able_to i_ve_been_able_to i_managed_to i_ve_managed_to i_have_managed_to"

_ACTIONS = ActionWords(
    own=f"i i_have i_ve {_ABLE}",
    before_infinitive=_ABLE,
    event="has_been have_been s_been ve_been we we_have we_ve",
    state="is are was were s re has have",
    fillers="""
        also just now already successfully all both then therefore gone went ahead and been indeed
        officially immediately fully actually first finally since temporarily permanently safely
        manually instead quickly re pre
    """,
    participle=r"(\w{2,}(?<!e)ed|complete|successful)",
    also_orders="set reset put run rerun cut shut split complete",
    particles="back out in up off on down",
    just_now="successfully now just done successful moment_ago moments_ago",
    done="done all_done all_set went_through gone_through taken_care_of a_success now_off now_on",
    modals="would could should might may must will ll d to not t never had",
    relatives="that which who whose where",
    hedges="""
        usually typically normally generally always often sometimes automatically only within upon
        after before what how why ensure sure hope seems appears think believe any every each
        whenever provided says said states shows mentions by since still currently
    """,
    complements="that whether if how what about",
    idioms="""
        added_up put_together ran_into run_into ran_the_numbers run_the_numbers made_sure
        made_a_mistake made_an_error set_out set_to_expire set_to_renew
    """,
    setbacks="failed error rejected declined refused denied bounced timed",
    already="already",
    long_ago="ago yesterday last_week last_month last_year last_time previously originally",
    about_reply="""
        below above here following summary table comparison breakdown overview answer response
        estimate calculation total totals figures results options search mistake error assumption
        note draft
    """,
    drafts="draft subject template wording",
    yours="you your it that this",
    determiners="a an the my your our his her their this that these those",
    harmless="""
        check find look list search review read see view verify retrieve fetch pull locate identify
        notice note analyze analyse compare calculate compute count sum total average estimate
        convert round sort rank filter group gather collect compile summarize summarise
        outline include exclude omit skip highlight mention say tell state explain describe answer
        ask provide give show present suggest recommend propose offer assume consider use base try
        attempt fail encounter experience receive miss misread misunderstand overlook understand
        learn realize realise determine conclude decide choose pick select narrow focus extract
        access examine inspect scan browse query research investigate explore match spot detect
        discover observe want need hope expect plan intend mean prefer like love enjoy appreciate
        apologize apologise help assist cover reach prepare translate interpret treat take bring
        rule quote cite reference refer discuss clarify acknowledge authenticate exhaust suppose
        allow require limit design situate price rate name call title know interest please
        concern entitle welcome visit ignore proceed
    """,
)

ENGLISH = Language(
    code="en",
    decimal_mark=".",
    is_day_first=False,
    function_words="""
        a about above after again all also am an and any are as at be because been before being
        below between both but by can could d did do does down during each either for from had has
        have he her here hers him his how i if in into is it its just ll m may me might more most
        must my no nor not now of off on once only or other our out over per please re s shall she
        should so some such t than that the their them then there these they this those through to
        too under until up us ve very via was we were what when where whether which while who whom
        whose why will with within without would yes you your yours
    """,
    # What assistants put in labels and headings, or at the start of a sentence.
    everyday_words="""
        absolutely account action add address advice age agent alright always amount answer anything
        apologies apply area arrive ask assistant available away bad balance base basic benefit bill
        book bottom breakdown brief business buy call cancel card care case cash category charge
        check choose city class click close code color colour come complete contact cost count
        country cover credit current customer daily data date dear debit default deliver depart
        detail direct done early easy economy eligible email end enjoy error even event everyone
        example extra fare fast feature fee feel few final fine first flight follow free full
        further general get gift give glad go good goodbye got grand great guest happy height hello
        hey hi high history home hope hour however id important inbound include info issue keep key
        kind know label large late leave length let level life like line link list local long look
        low mail main make many match max maximum maybe medium member message method min minimum
        model money month monthly much name need never news nice night nonstop note nothing notice
        number offer oh ok okay old one online open order outbound overview own page paid pay people
        perfect perhaps period person phone pick place plan policy price primary pro pros con cons
        problem process product profile purchase quick range rate ready real reason receipt recent
        reference regard regular reply report request return review right room round route rule safe
        sale same say schedule score search seat see select send service set several ship shop show
        side simple single size small sorry source special standard star start state status stay
        stock stop store style subject summary support sure take tax team tell term test text ticket
        time timeline tip title today top track transfer travel trip try two type understood unit
        update upgrade use user value verdict view visit wait way weather web website week weekend
        weight well width work year yeah
    """,
    comparative_endings="er",
    everyday_endings="tion sion ment ity ing ed ly ance ence ness able ible ful al",
    abbreviations="""
        mr mrs ms dr prof st mt jr sr no nr num tel ref vs approx ca ave rd blvd ste apt inc ltd co
        dept est min max rs
    """,
    apologies="""
        apologies apologize_for apologise_for sorry_for sorry_about my_mistake the_mistake
        that_mistake this_mistake my_error the_error that_error earlier_error previous_error
        correction corrected reply_so_far oops
    """,
    cues=_CUES,
    actions=_ACTIONS,
    relations=_RELATIONS,
    numerals=Numerals(
        cardinals=counted("zero one two three four five six seven eight nine ten eleven twelve")
        | counted("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
        | counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
        | {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9},
        ordinals=counted("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
        | counted("eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth", 11)
        | {"eighteenth": 18, "nineteenth": 19, "twentieth": 20, "thirtieth": 30},
        ordinal_endings="th st nd rd",
        scales={10**3: "k thousand", 10**6: "million mn", 10**9: "billion bn", 10**12: "trillion"},
        joint="and",
        point="point",
        minus="minus negative",
        spoken={"zero": "oh", "double": "double", "half": "and a half", "thousand": "grand"},
    ),
    calendar=Calendar(
        months="""
            january/jan february/feb march/mar april/apr may june/jun july/jul august/aug
            september/sep/sept october/oct november/nov december/dec
        """,
        weekdays="""
            monday/mon tuesday/tue/tues wednesday/wed thursday/thu/thur/thurs friday/fri
            saturday/sat sunday/sun
        """,
        also_words="may mar march",
        days_from_today={-2: "day_before_yesterday", -1: "yesterday", 0: "today tonight"}
        | {1: "tomorrow", 2: "day_after_tomorrow"},
        this="this",
        next="next coming",
        last="last past",
        fillers="of the",
        before_day="the on for",
        before_month="in until since early late mid of for",
        morning="morning in_the_morning",
        evening="afternoon evening tonight in_the_afternoon in_the_evening at_night",
        named_hours={12: "noon midday", 0: "midnight"},
        clock="o'clock o\"clock",
        at="at from until till by between around before after",
        minutes_before_hour={30: "half_past", 15: "quarter_past", -15: "quarter_to"},
    ),
    units={
        "length-meter": "metre metres",
        "length-kilometer": "kilometre kilometres kms",
        "length-centimeter": "centimetre centimetres",
        "length-millimeter": "millimetre millimetres",
        "volume-liter": "litre litres",
        "mass-kilogram": "kilo kilos kgs",
        "mass-pound": "lbs",
        "duration-hour": "hrs",
        "duration-minute": "mins",
        "duration-second": "secs",
        "speed-kilometer-per-hour": "kph kmh",
        "speed-meter-per-second": "mps",
        "temperature-celsius": "celsius",
        "temperature-fahrenheit": "fahrenheit",
        "concentr-percent": "pct per_cent percentage",
        "area-square-meter": "sqm",
        "area-square-foot": "sqft",
        "degree": "degree degrees",
        "cent": "cent cents pence ct",
        "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP": "dollar dollars bucks",
        "JPY CNY": "yen yuan",
        "CHF": "franc francs",
        "INR": "rupee rupees rs",
        "MXN ARS CLP COP PHP": "peso pesos",
        "SEK NOK DKK": "kr kronor kroner",
    },
    not_units="in a d t ac ha kn",
    synonyms=_SYNONYMS,
    keys=_KEYS,
)

ACRONYMS = frozenset(
    """
    2fa 3d ai am api asap atm b2b bic co2 covid19 cpu csv cvc cvv diy dob dr eta etd eu faq fi gps
    hd iban id ids internet iva json lcd led mme mr mrs ms mwst na ok pc pdf pin pm prof ps qr ram
    rsvp sim sku sms sr sra tbd tv tva tvs uk url us usa usb vat vip wi wifi 4g 5g
    """.split()  # noqa: SIM905
)
"""They read like names or ids, and replies in every language have them."""

CODES_THAT_ARE_WORDS = frozenset(["try", "cop", "rub", "ron", "php", "ils", "cad", "sek", "ars"])
"""In lower case they are no currencies."""

WORD_ENDINGS = "ations? ances? ings? ures? ies als? ed es e y (?<!s)s"
"""Patterns for what a stem leaves out."""

RATE_PERIODS = {
    word: words.split()[0]
    for words in ("day daily night nightly", "week weekly", "month monthly", "year yearly annual")
    for word in words.split()
}
"""By a word of a field's name, the unit of time that its rate is for."""

ADJECTIVE_ENDINGS = ("an", "ish", "ese", "ch", "ic", "i")
"""Of a place's name: "Italian"."""

DOMAIN_ENDINGS = "com org net edu gov info io app dev shop example eu uk de fr es ch at ca co ai nl"
"""Those by which a host with no scheme is told."""

# Tools are mostly named in English, so the rest of what a verb means is said in English alone.

KINDS = {
    "create": """
        create add set make insert append register open log record file save store write generate
        raise put place schedule book reserve arrange order buy purchase enrol join subscribe sign
        rent secure upload provision attach submit
    """,
    "remove": """
        delete remove cancel drop clear revoke withdraw terminate close end discard unsubscribe void
        archive erase stop dismiss trash purge kill destroy unassign unregister deregister
    """,
    "change": """
        update change modify edit set adjust move reschedule switch turn replace exchange swap
        rename upgrade downgrade extend increase raise lower reduce decrease correct amend postpone
        rebook reassign scale resize renew reset configure patch redirect reroute mark toggle shift
    """,
    "send": """
        send post email mail message notify forward share reply respond text publish invite alert
        inform contact page resend ping dispatch
    """,
    "pay": "pay transfer send wire settle move charge",
    "repay": "refund credit reimburse return waive reverse compensate",
    "disable": "block freeze lock suspend disable deactivate pause stop hold mute ban disarm",
    "enable": """
        enable activate unlock unblock unfreeze resume restore reactivate reinstate unmute unpause
        reopen arm
    """,
    "start": "start run play launch trigger restart reboot deploy execute activate",
    "pass on": "escalate transfer assign reassign forward connect hand route pass report flag",
    "accept": "approve accept grant authorize authorise",
    "reject": "reject decline deny refuse",
    "finish": "close resolve complete finish mark",
}
"""Verbs that may name the same action."""

OPPOSITES = (("create", "remove"), ("disable", "enable"), ("accept", "reject"))

VERB_ROLES = {
    # The noun says what was done: "the refund was processed".
    "light": """
        do make place process submit confirm complete finish finalize finalise handle initiate issue
        request apply arrange file put perform succeed success successful
    """,
    # A tool with such a verb may do anything to its object.
    "general": """
        update set modify edit change manage patch control execute run perform apply toggle handle
        process
    """,
    # Such a tool may do these, which are small changes.
    "edits": "add remove mark assign save record apply put drop clear enable disable",
    # They are true of a request that is still pending.
    "begins": """
        submit request initiate start trigger launch file open create raise log queue send place
        schedule add escalate report forward run
    """,
    # Data that a look-up gives would say so, if it had happened.
    "terminal": "cancel delete block freeze suspend deactivate terminate revoke refund",
    # These are as often said of a reply or of the world: "I made a list", "it is closed".
    "loose": "make put write generate run open close mark do pass raise drop return end",
    # In the passive, these report a failure.
    "refuses": "reject decline deny refuse",
    # Another action often brings these about: a booking sends its confirmation.
    "follows": "send notify email text invite charge refund credit",
    "reads": """
        get list search find look lookup query fetch read check show view retrieve browse select
        calculate compute describe count inspect compare estimate convert track think verify
        validate analyze analyse summarize summarise explain preview quote forecast recommend
        return provide give obtain
    """,
    # In a tool's name these may be nouns: `order_status`.
    "nouns": """
        order book reserve schedule message email mail file log record transfer post pay refund
        credit store page alert contact text exchange purchase return report route charge issue
        request process rent run deploy sign
    """,
    "facts": "status detail info information history summary policy option rate hour",
    # As a status, these show that whatever was asked for took place.
    "succeeded": "success successful succeed complete confirm done process approve paid settle",
}
"""What else a verb may tell."""

NOT_READING = "check_in check_out check_off"
"""Names of tools that only begin like those of look-ups."""

IRREGULAR = {
    "begun": "begin",
    "began": "begin",
    "bought": "buy",
    "brought": "bring",
    "built": "build",
    "cut": "cut",
    "did": "do",
    "done": "do",
    "froze": "freeze",
    "frozen": "freeze",
    "gave": "give",
    "given": "give",
    "held": "hold",
    "hid": "hide",
    "hidden": "hide",
    "found": "find",
    "made": "make",
    "paid": "pay",
    "put": "put",
    "ran": "run",
    "rebuilt": "rebuild",
    "reran": "rerun",
    "rerun": "rerun",
    "resent": "resend",
    "reset": "reset",
    "run": "run",
    "sent": "send",
    "set": "set",
    "shut": "shut",
    "sold": "sell",
    "split": "split",
    "taken": "take",
    "took": "take",
    "tried": "try",
    "used": "use",
    "undid": "undo",
    "undone": "undo",
    "unfroze": "unfreeze",
    "unfrozen": "unfreeze",
    "withdrawn": "withdraw",
    "withdrew": "withdraw",
    "written": "write",
    "wrote": "write",
}
"""English past forms, each with its verb."""

DERIVED_ENDINGS = {"ied": "y", "ment": "", "ption": "be", "etion": "ete", "ssion": "t"}
"""Endings that a stem keeps, each with what the plain verb has there."""

RESULT_WORDS = {
    "outcome": """
        status state result outcome validation decision code statuscode httpstatus severity
    """,
    "succeeded": "success succeeded successful ok accepted",
    "made": "created completed done applied processed saved",
    "message": "message msg detail",
    "failed": """
        error exception traceback failed failure denied rejected declined refused forbidden
        unauthorized invalid unavailable unable cannot timeout timed unsuccessful couldn
        fehlgeschlagen abgelehnt echec echoue refuse fallido rechazado fallito rifiutato falhou
        falha recusado mislukt geweigerd
    """,
    "denial": "not no nothing never",
    "none": "no none null 0 false ok without zero",
    "pending": "pending requested queued processing awaiting submitted progress waiting",
}
"""By what they tell, the words by which a result says how its call went."""

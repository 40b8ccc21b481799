"""The words from which minor stories, chatter and the framing of each post are made.

`[a|b]` is a choice. A story fixes `{a}` and `{b}`, which are invented names, `{street}` and the number `{n}`.
`{s}` stands for a statement of the story.
"""
# ruff: noqa: SIM905

REPORTS = (
    ("{street} [is|has been] closed by a landslide near {b}", "a landslide has [closed|blocked] {street} near {b}"),
    ("{n} houses [are|have been] flooded on {street}, {b}", "floodwater is inside {n} houses on {street} in {b}"),
    ("a [fallen|huge] tree is blocking {street} in {b}", "{street} in {b} is blocked by a fallen tree"),
    ("{a} Primary School in {b} is [shut|closed] for {n} days", "{b}'s {a} Primary School will stay shut for {n} days"),
    ("{n} people are [trapped|stranded] on a roof in {street}, {b}", "{n} people trapped on a {street} roof in {b}"),
    ("sandbags are being [handed|given] out at {a} depot in {b}", "you can collect sandbags from {a} depot, {b}"),
    ("the {a} footbridge at {b} [was|has been] washed away", "the flood has washed away {a} footbridge at {b}"),
    ("there is a gas leak on {street} in {b}", "crews are [dealing with|attending] a gas leak on {street}, {b}"),
    ("{n} cars are [submerged|under water] in the {a} underpass", "the {a} underpass is flooded with {n} cars in it"),
    ("{a} Church in {b} is [collecting|taking] blankets and food", "blankets and food are wanted at {a} Church, {b}"),
    ("a sinkhole has [opened|appeared] on {street} in {b}", "{street} in {b} has caved in, leaving a sinkhole"),
    ("{n} [cattle|cows] drowned at {a} Farm near {b}", "{a} Farm near {b} has lost {n} cattle to the flood"),
    ("the {a} pumping station in {b} has [failed|broken down]", "pumps have failed at {a} station in {b}"),
    ("{a} {b} is missing after going into the river", "[rescuers|divers] are searching the river for missing {a} {b}"),
    ("sewage is [overflowing|spilling] into {street}, {b}", "drains on {street} in {b} are overflowing with sewage"),
    ("the {a} phone mast is down and {b} has lost signal", "{b} has lost mobile signal since the {a} mast went down"),
    ("{n} boats [sank|have sunk] at {a} Wharf in {b}", "the storm has sunk {n} boats at {b}'s {a} Wharf"),
    ("the roof [blew|has blown] off {a} Hall in {b}", "{a} Hall in {b} has lost its roof in the storm"),
    ("a helicopter has airlifted {n} people from {a} caravan park", "{n} people airlifted from {a} caravan park"),
    ("{a} Stores in {b} has [run|sold] out of bottled water", "bottled water is sold out at {a} Stores, {b}"),
    ("the {a} embankment at {b} [is leaking|has cracked]", "water is leaking through the {a} embankment at {b}"),
    ("{n} volunteers are needed at {a} rest centre in {b}", "{a} rest centre in {b} [needs|wants] {n} volunteers"),
    ("a flooded fuse box has started a fire on {street}, {b}", "firefighters are at a fuse box fire on {street}, {b}"),
    ("{a} clinic in {b} has been evacuated", "staff have evacuated [the |]{a} clinic in {b}[ as water rises|]"),
    ("a wall collapsed on {street}, injuring {n} people", "{n} people [hurt|injured] in a wall collapse on {street}"),
    ("bus route {n} is diverted away from {street}", "route {n} buses are [avoiding|diverted around] {street}"),
)

CHATTER = (
    ("{a} United beat {b} Rovers with a late penalty", "what a penalty, {a} United beat {b} Rovers"),
    ("the new {a} album is [amazing|so good|on repeat]", "can't stop listening to the new {a} album"),
    ("happy birthday to my [best friend|favourite person] {a} {b}", "{a} {b} turns {n} today, happy birthday"),
    ("[follow|subscribe to] {a} Gaming for a chance to win {n} gift cards", "{a} Gaming is giving away {n} gift cards"),
    ("the [pizza|coffee|ramen] at {a} Kitchen is [unreal|worth the queue]", "lunch at {a} Kitchen again, so good"),
    ("that {a} season finale [broke me|was wild]", "still thinking about the {a} season finale"),
    ("{n}% off all trainers at {a} Outlet this weekend", "{a} Outlet sale: trainers are {n}% off"),
    ("{a} coin is going to the moon, up {n}% today", "just bought more {a} coin, up {n}% already"),
    ("my [cat|puppy] {a} has [stolen|eaten] my socks again", "{a} the sock thief strikes again"),
    ("{a} {b} deserves every award for that film", "give {a} {b} the award already, what a film"),
    ("just ran {n} km around {a} Park, new personal best", "{n} km at {a} Park done, legs gone"),
    ("anyone selling tickets for {a} at the {b} Arena", "need two tickets for {a} at {b} Arena please"),
    ("finally finished reading The {a} Letters by {b}", "The {a} Letters by {b} is my book of the year"),
    (
        "revising {a} theory for my exam and [nothing is going in|I need a nap]",
        "{a} theory exam tomorrow, wish me luck",
    ),
)

NEWSROOM = ("[BREAKING: |UPDATE: |Latest: ||]{s}", "{s}, [officials say|police say|the council says]")
ASSERTIONS = (
    "{s}",
    "{s}",
    "{s}",
    "[BREAKING: |Wow, |Oh no, |Heads up, |Just heard ]{s}",
    "{s}. [Stay safe everyone|Please share|Unbelievable|Take care out there|Awful]",
    "[Hearing that|Apparently|My neighbour says|Local radio says] {s}",
)
DENIALS = (
    "[Reports|Rumours|Claims] that {s} are [false|untrue|fake]",
    "It is [not true|false|a hoax] that {s}",
    "[Fake news|Hoax|False rumour]: {s}. [Please stop sharing it|It never happened]",
)
QUESTIONS = ("Is it true that {s}?", "Can [anyone|someone] confirm that {s}?", "Any source for the claim that {s}?")
REPLY_DENIALS = (
    "[this is|that's] [false|not true|fake|a hoax][, please delete it|, I am there right now|. Check your facts|]",
    "[wrong|not true], [police|officials|the council] [have denied this|debunked this an hour ago]",
)
REPLY_QUESTIONS = (
    "[is this confirmed|source|are you sure|where did you hear this|is this true|has anyone verified this]?",
)
REPLY_COMMENTS = (
    "[oh no|wow|goodness|ugh], [stay safe|thinking of you all|what a day|take care|hope everyone is ok]",
    "[thanks|thank you] for [the update|sharing|letting us know][ {a}|]",
    "my [sister|uncle|friend|gran] {a} lives [near there|round the corner][, calling now|]",
)
REPLY_CHATTER = ("[haha|lol|omg|yes] [same|love this|so true|me too][ {a}|]",)

STREETS = ("Road", "Street", "Lane", "Avenue", "Way", "Hill", "Terrace", "Drive")
NAME_STARTS = """
Al Ash Bal Bex Bir Black Bram Bren Cal Car Chal Clay Cran Dal Den Dray Dun El Ever Fair Fen Fox Gar Glen Hal Har Haw
Hol Ing Iver Jar Kel Ken Kirk Lang Lin Lyd Mar Mel Mor Nor Oak Or Pen Pol Quar Rad Red Ros Sal Sel Shel Stan Tal
Thorn Tre Ul Ver Wal Wen Whit Wil Yar Zen
""".split()
NAME_MIDDLES = ("", "a", "en", "er", "i", "ing", "o", "el", "an", "is", "ow", "et", "un")
NAME_ENDS = """
beck borne bridge brook bury by combe cote croft dale den don field ford gate grove ham haven holm hurst ley low
mere mont more ridge shaw stead stoke ton wick worth
""".split()
GIVEN_NAMES = """
Ada Amir Ana Ben Cara Chen Dev Eli Emma Farah Finn Gus Hana Ivan Jo Kai Lena Luis Maya Nia Noor Omar Pia Raj Rosa
Sam Tess Theo Uma Wen Yara Zoe
""".split()
BIOS = (
    "",
    "Mostly here for the football",
    "Nurse, parent of two, tired. Views are my own.",
    "Student. Coffee, films and long walks by the river.",
    "Photographer and occasional cyclist, born and raised in Port Averly.",
    "I say what they will not. Do your own research.",
    "Retired teacher. Gardening, local history and the weather, not always in that order.",
    "Small business owner on Harbour Parade. Open six days a week, and happy to help with anything local.",
)
LOCATIONS = ("", "Port Averly", "Saltmarsh", "Old Town, Port Averly")
NEWSROOMS = (
    "Averly Courier",
    "Senn Valley FM",
    "Averly Fire",
    "Averly Council",
    "Coast News Desk",
    "Senn Police",
)

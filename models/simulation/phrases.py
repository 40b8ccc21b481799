"""The words from which minor stories, chatter and the framing of each post are made.

`[a|b]` is a choice. A story fixes the invented names `{a}` and `{b}`, the number `{n}`, and either a `{site}` or two
things and a `{quality}`, so two stories seldom share more than a word or two. `{s}` is a statement of the story.
"""
# ruff: noqa: SIM905

REPORTS = (
    ("{site} in {b} [is|has been] [flooded|swamped]", "floodwater is [inside|pouring into] {site}, {b}"),
    ("a landslide has [hit|buried] {site} near {b}", "{site} near {b} [was|has been] hit by a landslide"),
    ("a [fallen|huge] tree is blocking {site} in {b}", "{site} in {b} is blocked by a fallen tree"),
    ("{site} in {b} is [shut|closed] for {n} days", "the flood has shut {b}'s {site} for {n} days"),
    ("{n} people are [trapped|stranded] at {site}, {b}", "the flood has trapped {n} people at {site} in {b}"),
    ("sandbags are [available|being handed out] at {site} in {b}", "you can get sandbags from {site}, {b}"),
    ("{site} at {b} [was|has been] washed away", "the flood has washed away {site} at {b}"),
    ("there is a gas leak at {site} in {b}", "[crews|firefighters] are at a gas leak at {site}, {b}"),
    ("{n} cars are [submerged|under water] outside {site}, {b}", "the flood has submerged {n} cars at {b}'s {site}"),
    ("{site} in {b} is [collecting|taking] blankets for evacuees", "blankets are wanted at {site}, {b}"),
    ("a sinkhole has [opened|appeared] by {site} in {b}", "there is a sinkhole beside {site}, {b}"),
    ("the pumps at {site} in {b} have [failed|broken down]", "flood pumps have failed at {b}'s {site}"),
    ("a [man|worker] is missing from {site} in {b}", "rescuers are searching {site}, {b}, for a missing man"),
    ("sewage is [overflowing|spilling] into {site}, {b}", "{site} in {b} is [flooded|awash] with sewage"),
    ("{site} in {b} has lost power", "the storm has cut power to {site}, {b}"),
    ("the roof [blew|has blown] off {site} in {b}", "{site} in {b} has lost its roof in the storm"),
    ("{n} people were airlifted from {site} in {b}", "a helicopter has airlifted {n} from {site}, {b}"),
    ("{site} in {b} has run out of drinking water", "drinking water has run out at {site}, {b}"),
    ("the flood barrier at {site} in {b} [is leaking|has cracked]", "water is through the barrier at {site}, {b}"),
    ("{n} volunteers are needed at {site} in {b}", "{site} in {b} [needs|wants] {n} flood volunteers"),
    ("{site} in {b} is on fire", "[firefighters|crews] are fighting a fire at {site}, {b}"),
    ("{site} in {b} [has been|is being] evacuated", "police have evacuated {site} in {b}[ as the water rises|]"),
    ("{n} people were [hurt|injured] at {site} in {b}", "the storm has injured {n} people at {site}, {b}"),
    ("{site} in {b} is cut off by the [flood|river]", "floodwater has cut off {site}, {b}"),
    ("a wall has collapsed at {site} in {b}", "the flood has brought down a wall at {b}'s {site}"),
    ("lightning has struck {site} in {b}", "{site} in {b} was struck by lightning in the storm"),
    ("the water is {n} cm deep at {site} in {b}", "there is {n} cm of floodwater at {site}, {b}"),
    ("{site} in {b} has reopened[ after the flood|]", "{b}'s {site} [has now|has just] reopened"),
)
SITES = """
abbey academy airfield allotments arcade bakery barracks boatyard brewery campsite castle chapel cinema clinic
college cottages courthouse crossing dairy depot docks estate factory farm flats footbridge foundry gallery garage
hall hospice hostel hotel inn junction kennels laundry library lido lock lodge manor marina market mill mosque motel
museum nursery orchard pharmacy pier quarry racecourse sawmill school stables stadium station supermarket surgery
tannery temple theatre tower tunnel underpass viaduct warehouse wharf
""".split()

CHATTER = (
    ("the {a} {thing} is so {quality}, and so is the {other}", "such a {quality} {thing} from {a}, and that {other}"),
    ("my {thing} and {other} from {a} are {quality}", "{a} did my {thing} and {other}, so {quality}"),
    ("{a} {b} has a {quality} {thing}", "what a {quality} {thing} {a} {b} has"),
    ("{n}% off every {thing} and {other} at {a}", "{a} has {n}% off a {thing} or {other}"),
    ("is a {quality} {thing} from {a} too much to ask", "all I want is a {quality} {a} {thing}"),
    ("{a}'s {thing} was more {quality} than {b}'s {other}", "{b}'s {other} was less {quality} than {a}'s {thing}"),
    ("off to {b} with {a} for a {quality} {thing}", "a {quality} {thing} with {a} in {b}, at last"),
    ("I would give up my {other} for that {quality} {a} {thing}", "that {a} {thing} is {quality}, take my {other}"),
)
THINGS = """
bagel ballad banjo barbecue beanie bicycle biscuit blazer bonsai bracelet brownie brunch burger burrito camera
cardigan cartoon cheesecake chorus cocktail comic concert console cookbook costume croissant crossword cupcake curry
dessert documentary doughnut dress drumkit dumpling fanfic festival finale frisbee game goalkeeper guitar haircut
hamster handbag headset hoodie horoscope jacket jersey jigsaw karaoke keyboard kitten laptop lasagne latte lipstick
manicure mascot meme milkshake mixtape muffin musical necklace noodle novel pancake parrot penalty perfume piano
picnic pizza playlist podcast poem poster puppy quiz recipe remix romcom salad sandwich scarf selfie sequel sitcom
skateboard smoothie sofa solo soundtrack striker sundae sweater taco tattoo tournament trailer trampoline vinyl vlog
waffle wallpaper wedding workout
""".split()
QUALITIES = """
bland boring brilliant catchy charming cheap cheesy chic classy comfy cosy cringey crunchy cute daft delicious
dreamy fancy flawless fluffy funky funny glorious goofy gorgeous hilarious legendary lovely magical mediocre moody
nerdy nostalgic perfect posh quirky retro ridiculous romantic shiny silly sleek smooth sparkly spicy spooky stunning
stylish sweet tacky tasty weird wholesome
""".split()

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
    "my [cousin|colleague|friend|boss] {a} lives [near there|round the corner][, calling now|]",
)
REPLY_CHATTER = ("[haha|lol|omg|yes] [same|love this|so true|me too][ {a}|]",)

# People add words of their own, which is what tells a witness from a paster.
ASIDES = (
    "My {relative} {given} is {doing} {where} [tonight|right now|again|already|too]",
    "[Saw|Just left|Spoke to|Texted] {given}, {doing} {where} with my {relative} {second}",
    "{given} and {second} [are|were|keep] {doing} {where}, [poor things|bless them|somehow|of course]",
)
RELATIVES = """
babysitter barber boss classmate colleague cousin eldest flatmate friend landlord lodger mate neighbour partner
plumber teacher teammate tenant twin youngest
""".split()
DOINGS = """
bailing calling camping cooking coping filming fretting helping listening mopping pacing packing panicking praying
queueing resting sheltering shivering sleeping staying sweeping volunteering wading waiting watching working worrying
""".split()
WHERES = tuple(
    f"{word} {place}"
    for word in ("at", "near", "outside", "behind")
    for place in ("home", "work", "ours", "theirs", "church", "college", "reception", "the gym")
)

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

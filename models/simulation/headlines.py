"""The main stories of the first day: a storm floods Port Averly, a town that does not exist.

In a wording, `[a|b]` is a choice and `{n}` is the story's number.
"""

from typing import NamedTuple

HASHTAGS = ("AverlyFlood", "AverlyFlood", "AverlyFlood", "PortAverly", "StormIsolde")


class Headline(NamedTuple):
    name: str
    true: bool
    breaks_at: float  # as a share of the day
    weight: float
    wordings: tuple[str, ...]
    negations: tuple[str, ...] = ()
    number: int = 0


_RESCUED = (
    "{n} [people|residents] [have been|were] rescued from the [flooded |]Larkfield care home",
    "[boat crews|firefighters] have rescued {n} residents from [the |]Larkfield care home",
    "Larkfield care home [is flooded|has flooded], {n} residents rescued by boat",
)
_DEAD = (
    "{n} people [are dead|have died] after a [bus|coach] was swept off Ferry Road",
    "{n} [dead|killed] as floodwater [sweeps|washes] a bus off Ferry Road",
    "a bus was swept off Ferry Road [by the flood |]and {n} people are dead",
)

HEADLINES = (
    Headline("river-burst", True, 0.0, 7, (
        "the River Senn has [burst|broken] its banks in the Old Town",
        "the Old Town is [flooding|under water] after the River Senn burst its banks",
        "the Senn [has |just |]burst its banks and [water|floodwater] is pouring into the Old Town",
    )),
    Headline("bridge-closed", True, 0.0, 6, (
        "Kingfisher Bridge is closed [to all traffic|in both directions]",
        "[police|engineers] have closed Kingfisher Bridge [to traffic|until further notice]",
        "Kingfisher Bridge has been closed [because of the flood|as the river rises]",
    ), ("Kingfisher Bridge is not closed, I just drove over it",)),
    Headline("evacuation", True, 0.06, 9, (
        "[everyone|all residents] in Saltmarsh and Quayside [must|should] evacuate [now|immediately]",
        "an evacuation order [has been issued|is in force] for Saltmarsh and Quayside",
        "Saltmarsh and Quayside residents are being [told|ordered] to evacuate [to higher ground|their homes]",
    )),
    Headline("shark", False, 0.12, 4, (
        "a shark [is|was seen|was filmed] swimming in the [flooded |]Market Square",
        "there is a shark swimming [in|around] Market Square",
    ), ("there is no shark in Market Square, that photo is [years old|photoshopped]",)),
    Headline("power-cut", True, 0.18, 6, (
        "{n} homes [are without|have lost] power after the Eastgate substation flooded",
        "the Eastgate substation [has flooded|is under water], cutting power to {n} homes",
        "power is out for {n} homes as [floodwater reaches|the flood hits] Eastgate substation",
    ), number=18_000),
    Headline("shelter", True, 0.24, 5, (
        "an emergency shelter [is open|has opened] at Hillcrest School[ with beds and hot food|]",
        "Hillcrest School [is now open|has opened] as [a|an emergency] shelter for [evacuees|flooded families]",
    )),
    Headline("dam-collapsed", False, 0.33, 10, (
        "Corran Dam has [collapsed|failed] and a wall of water is [heading for|coming towards] the town",
        "[the |]Corran Dam [has|has just] collapsed[, get to high ground|]",
        "a wall of water is coming after Corran Dam [collapsed|gave way]",
    ), ("Corran Dam has not collapsed, engineers [have inspected it|are on site and it is holding]",)),
    Headline("care-home", True, 0.40, 5, _RESCUED, number=46),
    Headline("trains", True, 0.46, 4, (
        "all trains [from|in and out of] Averly Central are [cancelled|suspended][ until tomorrow|]",
        "Averly Central has [cancelled|suspended] all trains [because the tracks are flooded|for the rest of the day]",
    )),
    Headline("tap-water", False, 0.52, 7, (
        "the tap water is [contaminated|poisoned] with [chemicals|toxic waste] from the Dray Works plant",
        "[chemicals|toxic chemicals] from Dray Works have [leaked into|contaminated] the tap water",
    ), ("the tap water is not contaminated, [tests show|the water company says] that nothing leaked from Dray Works",)),
    Headline("bus-3-dead", True, 0.60, 8, _DEAD, number=3),
    Headline("bus-20-dead", False, 0.62, 3, _DEAD, number=20),
    Headline("hospital", True, 0.70, 7, (
        "St Odile's Hospital is [moving|transferring] patients [after its generators failed|as its basement floods]",
        "patients are being [moved|transferred] out of St Odile's Hospital[ after the generators failed|]",
    )),
    Headline("looting", False, 0.77, 6, (
        "[armed gangs|gangs] are looting [shops|the shops] [on|along] Harbour Parade",
        "shops on Harbour Parade are being looted by [armed |]gangs",
    ), ("gangs are not looting shops on Harbour Parade, [police have had no reports|that video is from abroad]",)),
    Headline("army", True, 0.84, 6, (
        "{n} soldiers [have arrived|are arriving] to [reinforce|sandbag] the sea wall",
        "the army has sent {n} soldiers to [reinforce|help hold] the sea wall",
    ), number=300),
    Headline("prisoners", False, 0.90, 4, (
        "[prisoners|dozens of prisoners] have escaped from [the flooded |]Greystone jail",
        "Greystone jail [has flooded|is flooded] and prisoners have escaped",
    ), ("no prisoners have escaped from Greystone jail",)),
    Headline("river-peak", True, 0.93, 6, (
        "the river level has peaked at {n} metres and is [starting to fall|slowly falling]",
        "river levels are [finally |]falling after a record peak of {n} metres",
    ), number=6),
)  # fmt: skip

CAMPAIGN = (
    "The mayor secretly opened the floodgates to save his own marina and drowned Saltmarsh. Share before they delete it"
)
SPAM = (
    "Make ${n} a day from your phone, [no experience needed|start today|limited places]",
    "Get {n} [real|new] followers [instantly|overnight], click here",
    "Designer sunglasses from ${n}, [today only|free shipping|while stocks last]",
)

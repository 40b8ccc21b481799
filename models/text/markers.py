"""The phrases that show what a post is doing, in English, Spanish, French, Portuguese, Arabic and Japanese.

Phrases are tokenised like posts, so case, accents and apostrophes do not matter. `a/b c` is `a c` and `b c`. Where
phrases overlap, the longest wins, so `PLAIN` can shield the harmless uses of a word.
"""

from enum import IntEnum


class Marker(IntEnum):
    PLAIN = 0
    DEBUNK = 1  # says by itself that something reported is false
    FALSITY = 2  # a debunk when it is said of a story, or in a short reply
    STORY = 3  # a word for something reported
    CONTRADICTION = 4
    NO = 5  # contradicts when it opens a reply
    NEGATOR = 6
    CONDITION = 7
    CONFIRMATION = 8
    YES = 9  # agrees when it opens a reply
    DOUBT = 10  # asks for proof, with or without a question mark
    ASKING = 11  # opens a question
    HEDGE = 12
    ATTRIBUTION = 13
    EYEWITNESS = 14
    AUTHORITY = 15
    CORRECTION = 16
    BREAKING = 17
    SYMPATHY = 18
    CHATTER = 19
    SELF = 20
    ADDRESS = 21


PHRASES = {
    Marker.PLAIN: """
        fake tan/smile/friends/people/nails/hair/id/gun/blood/accounts/account, false flag/hope/sense/teeth/start/god,
        false prophet/religion/equivalence/equivalency/dichotomy, whats wrong, what is wrong, wrong with/place/way/side,
        went/gone/go/goes/so/something/nothing/anything/done/did/me/morally/just wrong, right or/and/from wrong,
        lie/lies/lying in/on/down/dead/there/ahead/with, true colors/colours/hero/heroes/love/face/islam/muslim/muslims,
        not true islam/muslim/muslims/christians, come/comes/came true, no words/one/doubt/way/matter/idea/problem/more,
        oh no, no wonder/need/worries/excuse/longer/shit, denied access/entry/bail/permission, made up of/my/his/her,
        faux pas, not only, may god/allah/he/she/they/you/their/his/her/the/all/we, yes or no, no se,
        official video/music/trailer, there is/are no words/excuse/place/god/way/need/reason/justification,
        theres no words/excuse/place/god/way/need/reason/justification, parece mentira, de verdad
    """,
    Marker.DEBUNK: """
        hoax, hoaxes, debunked, debunks, debunk, debunking, untrue, not/isnt/arent/wasnt/werent/aint true,
        not/isnt accurate/correct, not at all true, fake/false/bogus news/report/reports/rumor/rumors/rumour/rumours,
        false alarm/information/info/claim/claims/story, fake photo/photos/pic/pics/picture/pictures/image/images/video,
        its/thats fake/false, this/that/it is/was fake/false, this/that/it is/was a fake/lie, its/thats a fake/lie,
        photoshopped, photoshoped, doctored, no truth to/in, never happened, did not happen, didnt happen, unfounded,
        baseless, fabricated, disproved, disproven, proved/proven/confirmed false/fake, contrary to reports/rumors,
        contrary to rumours/earlier, despite rumors/rumours, just/only a rumor/rumour, misinformation, disinformation,
        stop spreading rumors/rumours/lies/false/fake, turned/turns out to be false/fake/wrong, fakenews, falsealarm,
        bulo, bulos, es/son falso/falsa/falsos/falsas/mentira, no es cierto/verdad, noticia/foto/informacion falsa,
        falsa alarma/noticia, falso/falsos rumor/rumores, desmiente, desmienten, desmentido, desmentida, desmintio,
        intox, infox, canular, cest faux, est faux/fausse, sont faux/fausses, cest un fake, pas vrai, dementi, dementie,
        fausse alerte/rumeur/information/info/nouvelle, fausses rumeurs/informations, dementent,
        e falso/falsa/mentira/boato/fake, nao e verdade, nao procede, alarme falso, desmente, desmentem, desmentiu,
        غير صحيح/صحيحة, ليس صحيحا, لا صحة, خبر/أخبار كاذب/كاذبة, مفبرك, مفبركة, إشاعة, شائعة, ينفي, تنفي, نفت, عار عن الصحة,
        デマ, ガセ, ガセネタ, フェイクニュース, 誤報, 誤情報, 偽情報, 事実無根, 捏造, 虚偽, 事実ではあり, 事実ではな, は嘘
    """,
    Marker.FALSITY: """
        fake, faked, fakes, false, falsely, lie, lies, liar, liars, lying, wrong, incorrect, inaccurate, bogus, bullshit,
        bs, nonsense, rubbish, bollocks, misleading, made up, not/isnt real, photoshop, denies, denied, deny, denying,
        refutes, refuted, dismisses, dismissed, retracted, retracts, retract, erroneous, mistaken,
        falso, falsa, falsos, falsas, mentira, mentiras, mentiroso, niega, niegan, montaje, faux, fausse, mensonge, nie,
        nega, negam, montagem, كذب, كاذب, كاذبة, مزيف, مزيفة, نفي, 嘘だ, 嘘で, ウソ, フェイク, 間違い, 否定
    """,
    Marker.STORY: """
        report, rumor, rumors, rumour, rumours, story, stories, claim, photo, photos, pic, pics, picture, pictures,
        image, images, video, tweet, headline, news, info, information, article, allegations, speculation,
        rumores, noticia, noticias, foto, imagen, informacion, rumeur, rumeurs, boato, boatos, imagem, informacao,
        خبر, الخبر, الأنباء, صورة, الصورة, الفيديو, 情報, 報道, 画像, 写真, ニュース
    """,
    Marker.CONTRADICTION: """
        no evidence/proof/confirmation/such, not confirmed, not the case, not what happened, there was/were/is/are no,
        theres no, there wasnt/isnt/werent/arent, get your facts, check your facts/sources, fact check, not a fact,
        facts straight/right, youre wrong, you are wrong, thats not, that is not, not according to, i doubt, doubt it,
        dont believe it/this/that/you, not buying, delete this, please correct/delete/remove, yeah right,
        no hay pruebas/ningun/ninguna, no fue asi, aucune preuve, nimporte quoi, nao ha provas, لا يوجد, 違います
    """,
    Marker.NO: "no, nope, nah, not, non, nao, لا, いいえ, いや",
    Marker.NEGATOR: """
        isnt, wasnt, arent, werent, aint, didnt, doesnt, dont, hasnt, havent, cant, cannot, wont, never, neither, nor,
        pas, jamais, nunca, ni, ليس, ليست, لم, غير, ではな, ではあり, じゃな
    """,
    Marker.CONDITION: """
        if, whether, unless, hope, hoping, hopefully, wish, tell me, thought, si, ojala, espero, jespere, tomara,
        إذا, لو, أتمنى
    """,
    Marker.CONFIRMATION: """
        confirmed, confirms, confirm, confirming, can confirm, its/thats true, it/this/that is true, verified,
        confirmado, confirmada, confirma, confirman, confirmo, confirmam, confirmou, es cierto/verdad, confirme,
        confirmee, confirment, cest vrai, e verdade, مؤكد, تأكيد, يؤكد, تؤكد, أكد, أكدت, 確認され, 確認しま, 本当です, 事実です
    """,
    Marker.YES: "yes, yep, yup, yeah, true, correct, indeed, oui, sim, cierto, asi es, نعم, صحيح, はい",
    Marker.DOUBT: """
        is this/that/it true/real/confirmed/verified/legit, any source/proof/evidence/confirmation, source please/pls,
        whats your/the source, what is your/the source, can anyone/someone/you confirm/verify, are you sure,
        how do you know, has this been, citation needed, source ?, sources ?, proof ?, link ?, please confirm/verify,
        alguien confirma/sabe, fuente ?, fonte ?, alguem confirma/sabe, quelle source, هل هذا صحيح, ما المصدر,
        本当ですか, ソースは, 本当なの, 事実ですか
    """,
    Marker.ASKING: """
        is, are, was, were, do, does, did, has, have, can, could, will, any, anyone, who, what, whats, where, wheres,
        when, why, how, which, que, quien, donde, cuando, como, cual, alguien, est - ce, qui, pourquoi, comment, quand,
        quem, onde, quando, alguem, sera, هل, ماذا, لماذا, كيف, أين, متى, ですか, ますか
    """,
    Marker.HEDGE: """
        unconfirmed, unverified, reportedly, allegedly, alleged, apparently, possibly, possible, maybe, perhaps, may,
        might, probably, likely, seems, appears, suspected, rumored, rumoured, supposedly, believed, feared,
        reports of/that, hearing, i think/heard, not yet confirmed, could be/have, sounds/looks like,
        al parecer, supuestamente, presunto, posible, sin confirmar, podria, habria, aurait, auraient, serait, seraient,
        peut - etre, presume, supostamente, suposto, talvez, teria, ربما, أنباء, يقال, غير مؤكد/مؤكدة,
        らしい, かもしれ, 未確認, 可能性, 模様
    """,
    Marker.ATTRIBUTION: """
        says, said, say, according to, reports, reported, reporting, tells, told, via, citing, sources, announces,
        announced, segun, dice, dijo, informa, reporta, anuncia, selon, dapres, annonce, segundo, diz, disse, afirma,
        قال, قالت, بحسب, وفقا, مصادر, نقلا, によると, によれば, 発表
    """,
    Marker.EYEWITNESS: """
        i/we saw/witnessed/felt, i/we just saw/felt, i/we can see/hear/smell, im/were at the scene, i was there,
        i am here/there, im here/there, my own eyes, outside/from my window/house/office, on/in my street/building,
        in front of me/us, acabo de ver/sentir, lo vi, estoy aqui, jai vu, je suis sur place, je vois, eu vi,
        acabei de ver, estou aqui, رأيت, شاهدت, 目撃, 見ました, 目の前
    """,
    Marker.AUTHORITY: """
        police, official, officials, officially, authorities, spokesman, spokeswoman, spokesperson, minister, ministry,
        mayor, governor, government, prosecutor, sheriff, statement, press conference, policia, oficial, autoridades,
        gobierno, ministro, ministerio, portavoz, comunicado, officiel, autorites, ministre, ministere, prefecture,
        procureur, governo, prefeitura, الشرطة, رسمي, رسميا, وزارة, السلطات, المتحدث, 警察, 公式, 政府, 当局
    """,
    Marker.CORRECTION: """
        correction, corrected, corrects, clarification, retraction, earlier report/reports/tweet, previously reported,
        correccion, rectificacion, rectificatif, correcao, errata, تصحيح, 訂正
    """,
    Marker.BREAKING: """
        breaking, breakingnews, update, updated, just in, developing, alert, urgent, warning, ultima hora, urgente,
        alerta, alerte, عاجل, 速報, 緊急
    """,
    Marker.SYMPATHY: """
        pray, prays, prayer, prayers, praying, thoughts, condolences, rip, r . i . p, rest in peace, god bless,
        heart/hearts goes/go/breaks/is/are, heartbreaking, heartbroken, sad, saddened, stay/be safe/strong, solidarity,
        sympathy, sympathies, omg, my god, horrible, awful, terrible, horrific, thinking of/about, so sorry,
        oremos, oraciones, condolencias, pesame, dios, fuerza, triste, tristeza, descansen/descanse en paz, solidaridad,
        pensees, condoleances, soutien, courage, horreur, deus, luto, pesames, oracoes, forca, meus sentimentos,
        اللهم, يارب, يرحمه, يرحمهم, تعازينا, حسبنا, ご冥福, お祈り, お悔や, お見舞, 悲しい, 心配
    """,
    Marker.CHATTER: """
        lol, lmao, lmfao, haha, hahaha, hahahaha, wtf, smh, ugh, wow, damn, fuck, fucking, shit, love, hate, thanks,
        thank you, good morning/night/luck, happy birthday, gonna, wanna, yay, jaja, jajaja, jajajaja, gracias,
        buenos dias, mdr, ptdr, merci, bonjour, kkk, kkkk, kkkkk, rsrs, obrigado, obrigada, bom dia, ههه, هههه, ههههه,
        شكرا, ありがと, おはよ, おやすみ, www
    """,
    Marker.SELF: "i, im, ive, me, my, yo, mi, je, jai, moi, eu, meu, minha, أنا, 私は, 僕は, 俺は",
    Marker.ADDRESS: "you, your, youre, u, ur, yall, usted, vous, toi, voce, vc, أنت, あなた",
}

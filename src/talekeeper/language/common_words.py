"""Words that carry grammar rather than topic, and English forms that no stemmer can undo."""

_COMMON = {
    "english": """
        a about above after again all also am an and any are aren as at be because been before being
        between both but by can could couldn d did didn do does doesn doing don down during each
        for from had hadn has hasn have haven having he her here hers herself him himself his how i
        if in into is isn it its itself just ll m may me might more most must my myself no nor not
        now of off on once only or other our ours ourselves out over own re s same shall she should
        shouldn so some such t than that the their theirs them themselves then there these they
        this those through to too under until up us ve very was wasn we were weren what when where
        which while who whom whose why will with would wouldn you your yours yourself yourselves
    """,
    "french": """
        à ai as au aux avait avec avez avons c ce ces cet cette comment d dans de des du elle elles
        en es est et étaient était été il ils j je l la le les leur leurs lui m ma mais me mes moi
        mon n ne nos notre nous on ont ou où par pas pour pourquoi qu quand que quel quelle qui quoi
        s sa se ses si son sont suis sur t ta te tes toi ton tu un une vos votre vous y
    """,
    "german": """
        aber als am an auch auf aus bei bin bist da das dass dem den der des dich die dir du ein
        eine einem einen einer er es für habe haben hat hatte ich ihm ihn ihr im in ist mein mich
        mir mit nach nicht noch oder sein sich sie sind so um und uns von vor wann war waren warum
        was wer wie wir wird wo zu zum zur
    """,
    "italian": """
        a al alla che chi ci come con cosa da dal dei del della di dove e è era gli ha hanno ho i il
        in io l la le lei lo lui ma mi mio nel nella noi non o per perché quando questo se si sono
        su sua suo ti tu un una uno voi
    """,
    "portuguese": """
        a ao as com como da das de do dos e é ela ele eles em era está eu foi isso mas me meu minha
        na não no nos o onde os ou para por qual quando que quem se seu sua tem um uma você
    """,
    "russian": """
        а без бы был была были было быть в вам вас во вот вы где да для до его ее её ей если есть
        ещё еще же за зачем и из или им их к как какая какой когда кто куда ли мне мой мы меня на
        над нам нас не него нет ни но ну о об он она они оно от по под почему при про с со так там
        тебе тебя то тут ты у уже что чтобы эта эти это этот я
    """,
    "spanish": """
        a al como cómo con cuál cuando cuándo de del donde dónde el él ella ellos en era es esa ese
        esta está este fue ha la las le les lo los me mi no nos o para pero por que qué quién se si
        son su sus te tu tú un una y yo
    """,
}
COMMON_WORDS = {language: frozenset(text.split()) for language, text in _COMMON.items()}

# Forms that are also everyday words in their own right ("left", "rose", "ground") are left out.
_FORMS = """
    become:became begin:began,begun bend:bent bite:bitten bleed:bled blow:blew,blown
    break:broke,broken bring:brought build:built burn:burnt buy:bought catch:caught child:children
    choose:chose,chosen come:came creep:crept deal:dealt die:died,dying dig:dug draw:drew,drawn
    drink:drank drive:drove,driven dwarf:dwarves eat:ate,eaten elf:elves fall:fell,fallen feed:fed
    feel:felt fight:fought find:found flee:fled fly:flew,flown foot:feet forget:forgot,forgotten
    forgive:forgave,forgiven freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
    grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept kneel:knelt
    knife:knives know:knew,known lead:led learn:learnt lend:lent lose:lost make:made man:men
    mean:meant meet:met mouse:mice pay:paid ride:rode,ridden run:ran say:said see:saw,seen
    seek:sought sell:sold send:sent shake:shook,shaken shoot:shot sing:sang,sung sink:sank,sunk
    sit:sat slay:slew,slain sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen strike:struck swear:swore,sworn swim:swam swing:swung take:took,taken
    teach:taught tear:tore,torn tell:told thief:thieves think:thought throw:threw,thrown
    tooth:teeth wake:woke,woken wear:wore,worn wife:wives win:won wolf:wolves woman:women
    write:wrote,written
"""
IRREGULAR_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _FORMS.split())
    for form in forms.split(",")
}

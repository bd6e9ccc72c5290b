<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc><titleStmt><title>Harbour book</title></titleStmt></fileDesc></teiHeader>
<text><body><pb n="7"/><head>Tides</head>
<p>The <choice><sic>see</sic><corr>sea</corr></choice><note>A note.</note> rises <del>thrice</del>
by the har-
<lb break="no"/>bour caf&eacute;.</p>
<pb n="8"/><fw>Running head</fw>
<lg><l>Grey water</l><l>grey sky</l></lg>
<p><w>It</w><w>falls</w><pc>.</pc></p>
</body></text></TEI>

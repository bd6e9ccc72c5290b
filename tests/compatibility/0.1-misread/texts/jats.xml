<?xml version="1.0"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) v1.2//EN" "JATS.dtd">
<article><front><journal-meta><issn>0000-0000</issn></journal-meta><article-meta>
<title-group><article-title>Tides of <italic>Brest</italic></article-title></title-group>
<abstract><p>We timed the tides.<sup><xref ref-type="bibr">1</xref></sup></p></abstract></article-meta></front>
<body><sec><label>1</label><title>Results</title>
<p>The bay holds 10<sup>6</sup> m<sup>3</sup> (<xref ref-type="bibr">Okoro, 2019</xref>)
<fig><label>Figure 1</label><caption><p>The bay.</p></caption></fig>at <bold>high</bold> water.</p>
<table-wrap><table><tr><th>Port</th><th>Height</th></tr></table></table-wrap></sec></body>
<back><ref-list><ref><mixed-citation>Okoro 2019</mixed-citation></ref></ref-list></back></article>

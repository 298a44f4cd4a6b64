Omar Vidal se reunió con Marta Vidal en Brasil.
Peter Larsen vive en Nueva York y trabaja para Altamar Group.
El presidente de Orbia Labs, David Brandt, dimitió ayer.
Las acciones de Norvex cayeron el martes.
"Necesitamos más tiempo", dijo Elena Vidal.
Según Marta Vidal, la economía está creciendo.
Hugo Silva llegó a Buenos Aires el lunes.
Sofia Okafor se reunió con Peter Moreno en Alemania.
Según Luis Vidal, la economía está creciendo.
Según Irene Silva, la economía está creciendo.
Solmara abrió una nueva oficina en Lima.
Peter Tanaka se reunió con Sofia Ferrer en Nueva York.
Peter Okafor llegó a Nueva York el lunes.
Nadia Ferrer se reunió con Peter Novak en Buenos Aires.
Elena Vidal se reunió con Irene Brandt en Oslo.
El ministro David Vidal habló ayer.
Nadia Ferrer trabaja para Solmara.
Hugo Silva se reunió con Marta Silva en Quito.
Los trabajadores de Altamar Group quieren un nuevo contrato.
Luis Okafor llegó a Lima el lunes.
"Necesitamos más tiempo", dijo Omar Vidal.
Elena Brandt vive en Quito y trabaja para Orbia Labs.
La empresa Tandor compró una fábrica en Chile.
"Necesitamos más tiempo", dijo Luis Brandt.
El ministro Luis Novak habló ayer.
La empresa Tandor compró una fábrica en Buenos Aires.
Las acciones de Orbia Labs cayeron el martes.
Tandor abrió una nueva oficina en Lima.
La empresa Tandor compró una fábrica en Londres.
Según Nadia Okafor, la economía está creciendo.
Según Marta Ferrer, la economía está creciendo.
Omar Moreno llegó a Brasil el lunes.
Marta Moreno llegó a Suecia el lunes.
"Necesitamos más tiempo", dijo Tomas Tanaka.
Elena Moreno llegó a Nueva York el lunes.
David Brandt trabaja para Solmara.
Los precios subieron en Italia el viernes.
"Necesitamos más tiempo", dijo Luis Larsen.
"Necesitamos más tiempo", dijo Sofia Brandt.
"Necesitamos más tiempo", dijo Nadia Brandt.
Según Sofia Brandt, la economía está creciendo.
El ministro Tomas Silva habló ayer.
El presidente de Brisa Air, Sofia Haddad, dimitió ayer.
Nadia Tanaka se reunió con Tomas Novak en Buenos Aires.
El ministro David Brandt habló ayer.
"Necesitamos más tiempo", dijo Ana Okafor.
Norvex abrió una nueva oficina en Buenos Aires.
Brisa Air abrió una nueva oficina en Italia.
Ana Silva llegó a Alemania el lunes.
"Necesitamos más tiempo", dijo Peter Novak.
Según Hugo Vidal, la economía está creciendo.
La empresa Altamar Group compró una fábrica en Lima.
Hugo Okafor llegó a Madrid el lunes.
Kelmont abrió una nueva oficina en Quito.
Tomas Haddad trabaja para Kelmont.
El gobierno de Brasil subió los impuestos.
Sofia Haddad se reunió con Tomas Brandt en Alemania.
Peter Okafor trabaja para Kelmont.
El ministro Ana Silva habló ayer.
La empresa Velcor Bank compró una fábrica en Alemania.
"Necesitamos más tiempo", dijo Omar Tanaka.
"Necesitamos más tiempo", dijo Irene Larsen.
Marta Tanaka vive en Italia y trabaja para Kelmont.
Omar Silva se reunió con Luis Haddad en Oslo.
La empresa Altamar Group compró una fábrica en Quito.
Los precios subieron en Nueva York el viernes.
Ana Haddad vive en Oslo y trabaja para Brisa Air.
"Necesitamos más tiempo", dijo Sofia Okafor.
David Ferrer vive en Suecia y trabaja para Velcor Bank.
Según Peter Ferrer, la economía está creciendo.
El presidente de Brisa Air, Tomas Silva, dimitió ayer.
Los precios subieron en Londres el viernes.
El ministro Hugo Brandt habló ayer.
El ministro Luis Vidal habló ayer.
Nadia Silva trabaja para Altamar Group.
Peter Haddad vive en Suecia y trabaja para Kelmont.
"Necesitamos más tiempo", dijo Nadia Novak.
Brisa Air abrió una nueva oficina en Chile.
Hugo Vidal trabaja para Kelmont.
Peter Okafor se reunió con Sofia Haddad en Lima.
"Necesitamos más tiempo", dijo Sofia Vidal.
Omar Moreno se reunió con Tomas Ferrer en Lima.
Ana Okafor se reunió con Omar Okafor en Quito.
El ministro Ana Moreno habló ayer.
Omar Ferrer trabaja para Velcor Bank.
Sofia Ferrer se reunió con Luis Silva en Italia.
El ministro Sofia Larsen habló ayer.
Elena Moreno vive en Suecia y trabaja para Norvex.
Irene Brandt se reunió con Luis Okafor en Suecia.
La empresa Velcor Bank compró una fábrica en Madrid.
Sofia Tanaka llegó a Suecia el lunes.
"Necesitamos más tiempo", dijo Peter Tanaka.
Tomas Moreno vive en Londres y trabaja para Velcor Bank.
Nadia Haddad llegó a Madrid el lunes.
Omar Okafor se reunió con Marta Vidal en Suecia.
Orbia Labs abrió una nueva oficina en Madrid.
"Necesitamos más tiempo", dijo Luis Okafor.
La empresa Brisa Air compró una fábrica en Buenos Aires.
Luis Okafor vive en Italia y trabaja para Solmara.
El presidente de Velcor Bank, Peter Ferrer, dimitió ayer.
El ministro Nadia Ferrer habló ayer.
Nadia Tanaka trabaja para Orbia Labs.
Las acciones de Tandor cayeron el martes.
"Necesitamos más tiempo", dijo Elena Larsen.
Hugo Tanaka trabaja para Orbia Labs.
El presidente de Altamar Group, Elena Haddad, dimitió ayer.
Elena Novak llegó a Londres el lunes.
Marta Brandt llegó a Alemania el lunes.
Los precios subieron en Buenos Aires el viernes.
Brisa Air abrió una nueva oficina en Oslo.
David Haddad vive en Buenos Aires y trabaja para Kelmont.
Según Ana Silva, la economía está creciendo.
El presidente de Velcor Bank, Sofia Silva, dimitió ayer.
Luis Okafor trabaja para Velcor Bank.
Kelmont abrió una nueva oficina en Buenos Aires.
Ana Haddad vive en Quito y trabaja para Tandor.
El presidente de Solmara, Omar Moreno, dimitió ayer.
Elena Brandt se reunió con Sofia Silva en Buenos Aires.
Elena Tanaka se reunió con Sofia Silva en Alemania.
Luis Haddad llegó a Chile el lunes.
"Necesitamos más tiempo", dijo Omar Haddad.
Los precios subieron en Brasil el viernes.
Los trabajadores de Brisa Air quieren un nuevo contrato.
El presidente de Orbia Labs, Nadia Okafor, dimitió ayer.
"Necesitamos más tiempo", dijo David Brandt.
Ana Moreno vive en Brasil y trabaja para Velcor Bank.
Peter Novak vive en Suecia y trabaja para Orbia Labs.
Según Irene Tanaka, la economía está creciendo.
Luis Moreno trabaja para Altamar Group.
Según Sofia Silva, la economía está creciendo.
"Necesitamos más tiempo", dijo Marta Okafor.
Según Luis Brandt, la economía está creciendo.
El gobierno de Londres subió los impuestos.
Omar Haddad se reunió con Sofia Okafor en Oslo.
Elena Moreno llegó a Brasil el lunes.
Los trabajadores de Norvex quieren un nuevo contrato.
Luis Moreno llegó a Brasil el lunes.
Hugo Okafor llegó a Quito el lunes.
Hugo Brandt vive en Lima y trabaja para Kelmont.
La empresa Norvex compró una fábrica en Lima.
Nadia Silva llegó a Chile el lunes.
El ministro Irene Larsen habló ayer.
La empresa Velcor Bank compró una fábrica en Londres.
Según Hugo Ferrer, la economía está creciendo.
Según Ana Brandt, la economía está creciendo.
La empresa Altamar Group compró una fábrica en Madrid.
Según Sofia Haddad, la economía está creciendo.
Según Luis Silva, la economía está creciendo.
"Necesitamos más tiempo", dijo Luis Moreno.
El ministro Nadia Novak habló ayer.
Nadia Larsen trabaja para Norvex.
Solmara abrió una nueva oficina en Madrid.
David Ferrer llegó a Italia el lunes.
El gobierno de Madrid subió los impuestos.
Peter Novak vive en Oslo y trabaja para Solmara.
Elena Vidal vive en Suecia y trabaja para Norvex.
Peter Moreno vive en Nueva York y trabaja para Norvex.
Luis Vidal llegó a Brasil el lunes.
El ministro Tomas Tanaka habló ayer.
La empresa Altamar Group compró una fábrica en Buenos Aires.
Según Ana Ferrer, la economía está creciendo.
Solmara abrió una nueva oficina en Italia.
El presidente de Solmara, Luis Ferrer, dimitió ayer.
El presidente de Solmara, Tomas Ferrer, dimitió ayer.
Luis Silva llegó a Quito el lunes.
El ministro viajará a Madrid mañana.
Nadia Silva vive en Oslo y trabaja para Norvex.
El ministro Peter Novak habló ayer.
El presidente de Orbia Labs, Nadia Silva, dimitió ayer.
Omar Haddad trabaja para Kelmont.
Elena Tanaka llegó a Italia el lunes.
El ministro Sofia Brandt habló ayer.
Tomas Haddad trabaja para Norvex.
Peter Vidal trabaja para Brisa Air.
Tomas Brandt se reunió con Hugo Novak en Buenos Aires.
David Brandt se reunió con Elena Novak en Londres.
Irene Haddad llegó a Quito el lunes.
Luis Larsen trabaja para Norvex.
Tandor abrió una nueva oficina en Nueva York.
Brisa Air abrió una nueva oficina en Brasil.
Hugo Okafor trabaja para Solmara.
El gobierno de Quito subió los impuestos.
Ana Vidal se reunió con Sofia Okafor en Londres.
Según Tomas Ferrer, la economía está creciendo.
La empresa Brisa Air compró una fábrica en Alemania.
Nadia Okafor llegó a Alemania el lunes.
El presidente de Orbia Labs, Nadia Tanaka, dimitió ayer.
Tandor abrió una nueva oficina en Brasil.
"Necesitamos más tiempo", dijo Marta Moreno.
Norvex abrió una nueva oficina en Lima.
Brisa Air abrió una nueva oficina en Alemania.
Nadia Tanaka vive en Lima y trabaja para Norvex.
Según Peter Moreno, la economía está creciendo.
Tomas Novak vive en Quito y trabaja para Tandor.
Orbia Labs abrió una nueva oficina en Brasil.
El presidente de Kelmont, Elena Novak, dimitió ayer.
El ministro Sofia Ferrer habló ayer.
Altamar Group abrió una nueva oficina en Quito.
Solmara abrió una nueva oficina en Brasil.
El presidente de Kelmont, Irene Larsen, dimitió ayer.
Peter Vidal vive en Quito y trabaja para Velcor Bank.
Según Elena Okafor, la economía está creciendo.
Velcor Bank abrió una nueva oficina en Suecia.
Irene Larsen vive en Oslo y trabaja para Tandor.
El ministro viajará a Buenos Aires mañana.
Tomas Vidal vive en Oslo y trabaja para Solmara.
David Ferrer llegó a Chile el lunes.
Altamar Group abrió una nueva oficina en Suecia.
Sofia Ferrer se reunió con Peter Ferrer en Nueva York.
La empresa Velcor Bank compró una fábrica en Lima.
Luis Haddad se reunió con Irene Okafor en Buenos Aires.
La empresa Velcor Bank compró una fábrica en Suecia.
"Necesitamos más tiempo", dijo Peter Silva.
Omar Haddad vive en Brasil y trabaja para Tandor.
David Silva trabaja para Kelmont.
Marta Vidal trabaja para Tandor.
El ministro Sofia Tanaka habló ayer.
Irene Okafor vive en Madrid y trabaja para Altamar Group.
"Necesitamos más tiempo", dijo Nadia Moreno.
Velcor Bank abrió una nueva oficina en Londres.
Según Nadia Ferrer, la economía está creciendo.
Luis Vidal se reunió con Luis Tanaka en Nueva York.
Tomas Ferrer trabaja para Orbia Labs.
La empresa Solmara compró una fábrica en Alemania.
"Necesitamos más tiempo", dijo David Novak.
Kelmont abrió una nueva oficina en Oslo.
La empresa Orbia Labs compró una fábrica en Italia.
Nadia Okafor se reunió con Irene Novak en Brasil.
Hugo Novak se reunió con Ana Vidal en Quito.
Nadia Novak vive en Oslo y trabaja para Solmara.
Hugo Moreno se reunió con Sofia Moreno en Chile.
La empresa Solmara compró una fábrica en Buenos Aires.
Hugo Vidal llegó a Buenos Aires el lunes.
Según David Moreno, la economía está creciendo.
Nadia Brandt vive en Buenos Aires y trabaja para Kelmont.
El ministro Ana Tanaka habló ayer.
El ministro Ana Haddad habló ayer.
El ministro Hugo Larsen habló ayer.
Según Ana Okafor, la economía está creciendo.
Tomas Haddad vive en Lima y trabaja para Tandor.
Sofia Tanaka vive en Oslo y trabaja para Tandor.
Omar Moreno se reunió con Omar Moreno en Brasil.
Tomas Haddad llegó a Oslo el lunes.
Irene Haddad llegó a Londres el lunes.
El presidente de Tandor, Omar Okafor, dimitió ayer.
"Necesitamos más tiempo", dijo Elena Haddad.
Solmara abrió una nueva oficina en Quito.
Omar Ferrer trabaja para Orbia Labs.
Según Marta Moreno, la economía está creciendo.
Peter Moreno se reunió con Ana Moreno en Chile.
Marta Brandt se reunió con Nadia Tanaka en Nueva York.
El ministro Omar Vidal habló ayer.
Elena Brandt se reunió con David Moreno en Madrid.
El presidente de Solmara, Marta Brandt, dimitió ayer.
"Necesitamos más tiempo", dijo Nadia Okafor.
Según David Okafor, la economía está creciendo.
El ministro Omar Ferrer habló ayer.
David Tanaka llegó a Alemania el lunes.
El presidente de Solmara, Tomas Moreno, dimitió ayer.
El presidente de Tandor, Marta Okafor, dimitió ayer.
Según Omar Okafor, la economía está creciendo.
Luis Brandt vive en Madrid y trabaja para Orbia Labs.
Peter Tanaka llegó a Londres el lunes.
Kelmont abrió una nueva oficina en Nueva York.
Peter Okafor vive en Suecia y trabaja para Altamar Group.
Hugo Larsen trabaja para Norvex.
El ministro David Silva habló ayer.
Elena Silva llegó a Oslo el lunes.
Sofia Larsen trabaja para Solmara.
El ministro Elena Novak habló ayer.
Elena Ferrer llegó a Chile el lunes.
Irene Okafor trabaja para Solmara.
Elena Larsen trabaja para Solmara.
El ministro Marta Larsen habló ayer.
Sofia Haddad vive en Lima y trabaja para Kelmont.
El presidente de Solmara, Nadia Novak, dimitió ayer.
El presidente de Brisa Air, Irene Moreno, dimitió ayer.
Tandor abrió una nueva oficina en Alemania.
Elena Larsen trabaja para Norvex.
El presidente de Kelmont, David Okafor, dimitió ayer.
El presidente de Tandor, Nadia Brandt, dimitió ayer.
Nadia Haddad trabaja para Norvex.
El ministro Hugo Ferrer habló ayer.
Marta Novak trabaja para Velcor Bank.
Luis Ferrer vive en Alemania y trabaja para Tandor.
Según Tomas Okafor, la economía está creciendo.
El ministro David Larsen habló ayer.
El presidente de Tandor, Ana Moreno, dimitió ayer.
Marta Vidal llegó a Chile el lunes.
Según Ana Moreno, la economía está creciendo.
David Haddad se reunió con Tomas Tanaka en Quito.
El presidente de Kelmont, Marta Novak, dimitió ayer.
El presidente de Tandor, Hugo Tanaka, dimitió ayer.
Tomas Moreno vive en Lima y trabaja para Solmara.
El presidente de Norvex, Elena Ferrer, dimitió ayer.
Irene Okafor se reunió con Hugo Moreno en Quito.
Según Peter Silva, la economía está creciendo.
Según Luis Tanaka, la economía está creciendo.
"Necesitamos más tiempo", dijo Tomas Brandt.
El presidente de Orbia Labs, Elena Silva, dimitió ayer.

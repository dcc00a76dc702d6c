// A walk lingers in a hall, then enters one of three rooms for good: it alternates in the first,
// picks at random in the second, and very rarely comes to rest in the third.
dtmc

const double rare = 1e-12;

module walk
	s : [0..6];

	[] s=0 -> 1/2:true + 1/8:(s'=1) + (3/8-rare):(s'=3) + rare:(s'=6);
	[] s=1 -> (s'=2);
	[] s=2 -> (s'=1);
	[] s=3|s=4 -> 1/3:(s'=3) + 2/3:(s'=4);
endmodule

label "hall" = s=0;
label "a" = s=1 | s=3;
label "b" = s=2 | s=4;

rewards "steps"
	true : 1;
endrewards

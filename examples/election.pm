// Three stations that elect a leader by tossing coins in step
//
// In each round every candidate tosses a coin. Those with tails withdraw, unless all have tails.

dtmc

formula candidates = (in1 ? 1 : 0) + (in2 ? 1 : 0) + (in3 ? 1 : 0);
formula any_heads = coin1=1 | coin2=1 | coin3=1;

module station1
  in1 : bool init true;
  coin1 : [0..2] init 0; // not tossed, heads, tails

  [toss]    coin1=0 & candidates>1 & in1  -> 1/2 : (coin1'=1) + 1/2 : (coin1'=2);
  [toss]    coin1=0 & candidates>1 & !in1 -> (coin1'=2);
  [compare] coin1>0                       -> (in1'=in1 & (coin1=1 | !any_heads)) & (coin1'=0);
  [lead]    candidates=1                  -> true;
endmodule

module station2 = station1 [ in1=in2, in2=in1, coin1=coin2, coin2=coin1 ] endmodule
module station3 = station1 [ in1=in3, in3=in1, coin1=coin3, coin3=coin1 ] endmodule

label "elected" = candidates=1;

rewards "rounds"
  [toss] true : 1;
endrewards

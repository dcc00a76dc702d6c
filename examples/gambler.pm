// A gambler who bets one coin at a time, until rich or ruined
//
// The chance p of winning a bet is left open: give it with -const p=0.4, or sweep it with
// -const p=0.3:0.02:0.7 -plot gambler.svg.

dtmc

const double p;
const int start = 5;
const int goal = 10;

module gambler
  coins : [0..goal] init start;

  [bet]   coins>0 & coins<goal -> p : (coins'=coins+1) + 1-p : (coins'=coins-1);
  [leave] coins=0 | coins=goal -> true;
endmodule

label "rich" = coins=goal;
label "ruined" = coins=0;

rewards "bets"
  [bet] true : 1;
endrewards

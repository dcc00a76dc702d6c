// A biased coin is tossed until it shows heads: everything is geometric.
dtmc

const double p;

module coin
  heads : bool init false;
  [toss] !heads -> p : (heads'=true) + 1-p : true;
  [stay] heads -> true;
endmodule

label "done" = heads;

rewards "tosses"
  [toss] true : 1;
endrewards

rewards "waiting"
  !heads : 2;
endrewards

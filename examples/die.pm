// A fair die, thrown with a fair coin (after Knuth and Yao)
//
// The tosses walk down a binary tree in which node n has the children 2n and 2n+1. Six of its
// eight leaves are faces. The other two lead back up, to the node that they came through.

dtmc

module thrower
  node : [1..7] init 1;
  face : [0..6] init 0; // 0 while the coin is in the air

  [toss] face=0 & node<4          -> 1/2 : (node'=2*node) + 1/2 : (node'=2*node+1);
  [toss] face=0 & node=4          -> 1/2 : (node'=2) + 1/2 : (face'=1);
  [toss] face=0 & node>4 & node<7 -> 1/2 : (face'=2*node-8) + 1/2 : (face'=2*node-7);
  [toss] face=0 & node=7          -> 1/2 : (face'=6) + 1/2 : (node'=3);
  [rest] face>0                   -> true;
endmodule

label "thrown" = face>0;

rewards "tosses"
  [toss] true : 1;
endrewards

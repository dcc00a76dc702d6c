// The chain falls into a cycle of two states or one of three. Both are periodic.
dtmc

module cycles
  s : [0..5];
  [] s=0 -> 0.25 : (s'=1) + 0.75 : (s'=3);
  [] s=1 | s=3 | s=4 -> (s'=s+1);
  [] s=2 -> (s'=1);
  [] s=5 -> (s'=3);
endmodule

rewards
  true : s;
endrewards

use List::Util "first";

$| = 1;
while (<STDIN>) {
    my @tokens = split;
    print "ready\n" if $tokens[0] eq "maklum";
    print "sow ", first(sub { $tokens[$_ + 1] }, 1 .. 7), "\n" if $tokens[0] eq "choose";
}

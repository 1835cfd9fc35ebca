# Stands in for a timing tool: reads the constraints in the second argument, for the registers that
# the first lists, and prints each path with a delay limit as FROM, TO and the limit. "*" is any.

set registers [split [string trim [read [open [lindex $argv 0]]]] \n]

proc matching {names pattern} {
    set found [lsearch -all -inline -glob $names $pattern]
    if {![llength $found]} { error "nothing matches $pattern" }
    return $found
}
proc name_in {filter} {
    if {![regexp {^(?:IS_SEQUENTIAL && )?NAME =~ (\S+)$} $filter -> pattern]} { error "cannot read $filter" }
    return $pattern
}
proc get_cells {hierarchical first {filter ""}} {
    matching $::registers [expr {$first eq "-filter" ? [name_in $filter] : $first}]
}
proc get_pins {hierarchical option filter} {
    set pins [lmap register $::registers {string cat $register /D}]
    lmap pin [matching $pins [name_in $filter]] {string range $pin 0 end-2}
}
proc all_clocks {} { return * }
proc set_property {name value cells} {}
proc set_false_path {kind args} {
    if {$kind ne "-hold"} { error "a false path would override the limits" }
}
proc set_max_delay {args} {
    if {[lindex $args 0] eq "-datapath_only"} {
        set args [lrange $args 1 end]
        if {"-from" ni $args} { error "-datapath_only needs -from" }
    }
    set ends [dict merge {-from * -to *} [lrange $args 0 end-1]]
    foreach from [dict get $ends -from] {
        foreach to [dict get $ends -to] { puts "$from\t$to\t[lindex $args end]" }
    }
}

source [lindex $argv 1]
